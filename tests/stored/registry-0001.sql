BEGIN TRANSACTION;
CREATE TABLE registry_activities (
	source TEXT, 
	activity_id TEXT, 
	fields TEXT, 
	spelling_id INTEGER, 
	batch_id INTEGER, 
	"row" INTEGER
);
INSERT INTO "registry_activities" VALUES('inspections','I-101','{"date":"2026-01-12","result":"passed"}',1,1,1);
INSERT INTO "registry_activities" VALUES('inspections','I-102','{"date":"2026-02-09","result":"passed"}',1,1,2);
INSERT INTO "registry_activities" VALUES('inspections','I-103','{"date":"2026-03-16","result":"follow-up"}',2,1,3);
INSERT INTO "registry_activities" VALUES('inspections','I-104','{"date":"2026-04-13","result":"passed"}',1,1,4);
INSERT INTO "registry_activities" VALUES('inspections','I-105','{"date":"2026-01-20","result":"passed"}',3,1,5);
INSERT INTO "registry_activities" VALUES('inspections','I-106','{"date":"2026-05-04","result":"failed"}',4,1,6);
INSERT INTO "registry_activities" VALUES('inspections','I-107','{"date":"2026-02-02","result":"passed"}',5,1,7);
INSERT INTO "registry_activities" VALUES('inspections','I-108','{"date":"2026-02-23","result":"passed"}',6,1,8);
INSERT INTO "registry_activities" VALUES('inspections','I-109','{"date":"2026-02-23","result":"passed"}',7,1,9);
INSERT INTO "registry_activities" VALUES('inspections','I-110','{"date":"2026-03-02","result":"failed"}',8,1,10);
INSERT INTO "registry_activities" VALUES('inspections','I-111','{"date":"2026-03-30","result":"passed"}',9,1,11);
INSERT INTO "registry_activities" VALUES('inspections','I-112','{"date":"2026-04-06","result":"passed"}',10,1,12);
INSERT INTO "registry_activities" VALUES('inspections','I-113','{"date":"2026-04-20","result":"follow-up"}',11,1,13);
INSERT INTO "registry_activities" VALUES('inspections','I-114','{"date":"2026-05-11","result":"passed"}',12,1,14);
INSERT INTO "registry_activities" VALUES('permits','P-2001','{"Kind":"wastewater"}',13,2,1);
INSERT INTO "registry_activities" VALUES('permits','P-2002','{"Kind":"air"}',14,2,2);
INSERT INTO "registry_activities" VALUES('permits','P-2003','{"Kind":"wastewater"}',15,2,3);
INSERT INTO "registry_activities" VALUES('permits','P-2004','{"Kind":"building"}',16,2,4);
INSERT INTO "registry_activities" VALUES('permits','P-2005','{"Kind":"building"}',17,2,5);
INSERT INTO "registry_activities" VALUES('permits','P-2006','{"Kind":"fuel"}',18,2,6);
INSERT INTO "registry_activities" VALUES('permits','P-2007','{"Kind":"air"}',19,2,7);
INSERT INTO "registry_activities" VALUES('permits','P-2008','{"Kind":"air"}',20,2,8);
CREATE TABLE registry_batches (
	id INTEGER NOT NULL, 
	source TEXT, 
	file TEXT, 
	digest TEXT, 
	at TEXT, 
	rows INTEGER, 
	added INTEGER, 
	corrected INTEGER, 
	disqualified INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "registry_batches" VALUES(1,'inspections','inspections.csv','e515492cf40cec581e6ded6d85c7016fab568ce4ca653135726134108b68f20f','2027-01-02 12:15:07',14,14,0,2);
INSERT INTO "registry_batches" VALUES(2,'permits','permits.csv','f1fc8b94d4aaf2136daae2f33bf9e870155029a874e30f627b3013c059d442af','2027-01-02 12:15:08',8,8,0,1);
CREATE TABLE registry_companies (
	id INTEGER NOT NULL, 
	name TEXT, 
	street TEXT, 
	city TEXT, 
	state TEXT, 
	zip TEXT, 
	status TEXT, 
	name_key TEXT, 
	place TEXT, 
	activities INTEGER, 
	spellings INTEGER, 
	merged_into INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "registry_companies" VALUES(1,'CEDAR VALLEY CREAMERY CORP','220 ORCHARD AVE','SAINT CLOUD','MN','56301','CLEANSED','CEDARVALLEYCREAMERY','56301/220',5,3,NULL);
INSERT INTO "registry_companies" VALUES(2,'GREAT LAKES TOOL MANUFACTURING CO','1800 N FOUNDRY RD','TOLEDO','OH','43612','CLEANSED','GREATLAKESTOOLMANUFACTURING','43612/1800',3,3,NULL);
INSERT INTO "registry_companies" VALUES(3,'SAINT ANNE LAUNDRY LLC','15 SAINT ANNE ST','LOWELL','MA','01852','CLEANSED','SAINTANNELAUNDRY','01852/15',2,2,NULL);
INSERT INTO "registry_companies" VALUES(4,'GRANITE RIDGE FUND II LP','40 EXCHANGE PL STE 900','PROVIDENCE','RI','02903','CLEANSED','GRANITERIDGEFUNDII','02903/40',2,2,NULL);
INSERT INTO "registry_companies" VALUES(5,'GRANITE RIDGE FUND III LP','40 EXCHANGE PL STE 900','PROVIDENCE','RI','02903','CLEANSED','GRANITERIDGEFUNDIII','02903/40',1,1,NULL);
INSERT INTO "registry_companies" VALUES(6,'BLUE HERON MARINA AND BOATYARD','9 HARBOR WAY','ANNAPOLIS','MD','21403','CLEANSED','BLUEHERONMARINABOATYARD','21403/9',2,2,NULL);
INSERT INTO "registry_companies" VALUES(7,'CEDAR VALLEY CREAMERY CORP','58 DEPOT ST','FARGO','ND','58102','CLEANSED','CEDARVALLEYCREAMERY','58102/58',1,1,NULL);
INSERT INTO "registry_companies" VALUES(8,'REDWING PRINTING INC','610 CANAL ST','HOLYOKE','MA','01040','CLEANSED','REDWINGPRINTING','01040/610',1,1,NULL);
INSERT INTO "registry_companies" VALUES(9,'OKAFOR BROTHERS ROOFING INC','77 MILL LN','DAYTON','OH','45402','CLEANSED','OKAFORBROTHERSROOFING','45402/77',1,1,NULL);
INSERT INTO "registry_companies" VALUES(10,'BLUE HERON MARINA AND BOATYARD','9 HARBOR WAY','ANNAPOLIS','MD','21403','MERGED','BLUEHERONMARINABOATYARD','21403/9',0,0,6);
INSERT INTO "registry_companies" VALUES(11,'REDWING PRINTING LLC','610 CANAL ST','HOLYOKE','MA','01040','CLEANSED','REDWINGPRINTING','01040/610',1,1,NULL);
CREATE TABLE registry_decisions (
	id INTEGER NOT NULL, 
	at TEXT, 
	spelling_id INTEGER, 
	other_id INTEGER, 
	same INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "registry_decisions" VALUES(1,'2027-01-02 12:15:09',9,26,1);
INSERT INTO "registry_decisions" VALUES(2,'2027-01-02 12:15:09',18,30,1);
INSERT INTO "registry_decisions" VALUES(3,'2027-01-02 12:15:09',9,18,1);
INSERT INTO "registry_decisions" VALUES(4,'2027-01-02 12:15:09',12,28,1);
INSERT INTO "registry_decisions" VALUES(5,'2027-01-02 12:15:09',19,31,1);
INSERT INTO "registry_decisions" VALUES(6,'2027-01-02 12:15:09',12,19,0);
CREATE TABLE registry_doubts (
	spelling_id INTEGER NOT NULL, 
	other_id INTEGER NOT NULL, 
	reason TEXT, 
	PRIMARY KEY (spelling_id, other_id)
);
INSERT INTO "registry_doubts" VALUES(12,19,'name: other legal forms');
CREATE TABLE registry_events (
	id INTEGER NOT NULL, 
	at TEXT, 
	kind TEXT, 
	cause TEXT, 
	spellings TEXT, 
	other_spellings TEXT, 
	company_id INTEGER, 
	other_id INTEGER, 
	activities INTEGER, 
	other_activities INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "registry_events" VALUES(1,'2027-01-02 12:15:09','merge','review','18 30','9 26',10,6,1,1);
CREATE TABLE registry_settings (
	name TEXT NOT NULL, 
	value TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "registry_settings" VALUES('rules_digest','2995d7ba1b74826d3942a0fa799f7ef9eb19b2f0d37f65e75229f0ecbafcece7');
CREATE TABLE registry_spellings (
	id INTEGER NOT NULL, 
	typed_name TEXT, 
	typed_street TEXT, 
	typed_city TEXT, 
	typed_state TEXT, 
	typed_zip TEXT, 
	name TEXT, 
	street TEXT, 
	city TEXT, 
	state TEXT, 
	zip TEXT, 
	fault TEXT, 
	reason TEXT, 
	place TEXT, 
	amended TEXT, 
	activities INTEGER, 
	company_id INTEGER, 
	home_id INTEGER, 
	answers INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "registry_spellings" VALUES(1,'CEDAR VALLEY CREAMERY CORP.','220 Orchard Ave.','St. Cloud','MN','56301','CEDAR VALLEY CREAMERY CORP','220 ORCHARD AVE','SAINT CLOUD','MN','56301',NULL,NULL,'56301/220',NULL,3,1,1,NULL);
INSERT INTO "registry_spellings" VALUES(2,'Cedar Valley Creamery Corporation','220 Orchard Avenue','Saint Cloud','Minnesota','56301-4410','CEDAR VALLEY CREAMERY CORP','220 ORCHARD AVE','SAINT CLOUD','MN','56301',NULL,NULL,'56301/220',NULL,1,1,1,NULL);
INSERT INTO "registry_spellings" VALUES(3,'Great Lakes Tool Manufacturing Co.','1800 N. Foundry Rd.','Toledo','OH','43612','GREAT LAKES TOOL MANUFACTURING CO','1800 N FOUNDRY RD','TOLEDO','OH','43612',NULL,NULL,'43612/1800',NULL,1,2,2,NULL);
INSERT INTO "registry_spellings" VALUES(4,'Gt Lakes Tool Mfg','1800 North Foundry Road','Toledo','Ohio','43612','GT LAKES TOOL MANUFACTURING','1800 N FOUNDRY RD','TOLEDO','OH','43612',NULL,NULL,'43612/1800',NULL,1,2,2,NULL);
INSERT INTO "registry_spellings" VALUES(5,'St. Anne Laundry LLC','15 St. Anne St.','Lowell','MA','01852','SAINT ANNE LAUNDRY LLC','15 SAINT ANNE ST','LOWELL','MA','01852',NULL,NULL,'01852/15',NULL,1,3,3,NULL);
INSERT INTO "registry_spellings" VALUES(6,'Granite Ridge Fund II LP','40 Exchange Pl Suite 900','Providence','RI','02903','GRANITE RIDGE FUND II LP','40 EXCHANGE PL STE 900','PROVIDENCE','RI','02903',NULL,NULL,'02903/40',NULL,1,4,4,NULL);
INSERT INTO "registry_spellings" VALUES(7,'Granite Ridge Fund III LP','40 Exchange Pl Suite 900','Providence','RI','02903','GRANITE RIDGE FUND III LP','40 EXCHANGE PL STE 900','PROVIDENCE','RI','02903',NULL,NULL,'02903/40',NULL,1,5,5,NULL);
INSERT INTO "registry_spellings" VALUES(8,'Okafor Bros. Roofing','77 Mill Ln','Dayton','OH',NULL,'OKAFOR BROTHERS ROOFING','77 MILL LN','DAYTON','OH',NULL,NULL,'zip is missing',NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO "registry_spellings" VALUES(9,'Blue Heron Marina','9 Harbor Way','Anapolis','MD','21403','BLUE HERON MARINA','9 HARBOR WAY','ANAPOLIS','MD','21403',NULL,NULL,'21403/9',NULL,1,6,6,NULL);
INSERT INTO "registry_spellings" VALUES(10,'Cedar Valley Creamery Corp','58 Depot St','Fargo','ND','58102','CEDAR VALLEY CREAMERY CORP','58 DEPOT ST','FARGO','ND','58102',NULL,NULL,'58102/58',NULL,1,7,7,NULL);
INSERT INTO "registry_spellings" VALUES(11,'Tamarack Feed & Seed','301 County Rd 8','Wausau',NULL,'54401','TAMARACK FEED AND SEED','301 COUNTY RD 8','WAUSAU',NULL,'54401',NULL,'state is missing',NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO "registry_spellings" VALUES(12,'Redwing Printing Inc','610 Canal St','Holyoke','MA','01040','REDWING PRINTING INC','610 CANAL ST','HOLYOKE','MA','01040',NULL,NULL,'01040/610',NULL,1,8,8,NULL);
INSERT INTO "registry_spellings" VALUES(13,'Cedar Vally Creamery','220 Orchard AVN','Sant Clod','Minn.','56301','CEDAR VALLY CREAMERY','220 ORCHARD AVE','SANT CLOD','MN','56301',NULL,NULL,'56301/220',NULL,1,1,1,NULL);
INSERT INTO "registry_spellings" VALUES(14,'G.L.T.M.','1800 N Foundry Rd Bldg 2','Toledo','OH','43612','GLTM','1800 N FOUNDRY RD BLDG 2','TOLEDO','OH','43612',NULL,NULL,'43612/1800',NULL,1,2,2,NULL);
INSERT INTO "registry_spellings" VALUES(15,'Saint Anne Laundry, L.L.C.','15 Saint Anne Street','Lowell','MA','1852','SAINT ANNE LAUNDRY LLC','15 SAINT ANNE ST','LOWELL','MA','01852',NULL,NULL,'01852/15',NULL,1,3,3,NULL);
INSERT INTO "registry_spellings" VALUES(16,'Granite Ridge Fund 2, L.P.','40 Exchange Place','Providence','RI','2903','GRANITE RIDGE FUND 2 LP','40 EXCHANGE PL','PROVIDENCE','RI','02903',NULL,NULL,'02903/40',NULL,1,4,4,NULL);
INSERT INTO "registry_spellings" VALUES(17,'Okafor Brothers Roofing Inc.','77 Mill Lane','Dayton','OH','45402','OKAFOR BROTHERS ROOFING INC','77 MILL LN','DAYTON','OH','45402',NULL,NULL,'45402/77',NULL,1,9,9,NULL);
INSERT INTO "registry_spellings" VALUES(18,'Blue Heron Marina & Boatyard','9 Harbor Way','Annapolis','MD','21403','BLUE HERON MARINA AND BOATYARD','9 HARBOR WAY','ANNAPOLIS','MD','21403',NULL,NULL,'21403/9',NULL,1,6,10,NULL);
INSERT INTO "registry_spellings" VALUES(19,'Redwing Printing LLC','610 Canal Street','Holyoke','MA','1040','REDWING PRINTING LLC','610 CANAL ST','HOLYOKE','MA','01040',NULL,NULL,'01040/610',NULL,1,11,11,NULL);
INSERT INTO "registry_spellings" VALUES(20,'Juniper Auto Body','12 Elm St','Boise','ID','n/a','JUNIPER AUTO BODY','12 ELM ST','BOISE','ID',NULL,NULL,'zip is missing',NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO "registry_spellings" VALUES(21,'CEDAR VALLEY CREAMERY CORP','220 ORCHARD AVE','Saint Cloud','MN','56301','CEDAR VALLEY CREAMERY CORP','220 ORCHARD AVE','SAINT CLOUD','MN','56301',NULL,NULL,'56301/220','',0,1,1,1);
INSERT INTO "registry_spellings" VALUES(22,'GREAT LAKES TOOL MANUFACTURING CO','1800 N FOUNDRY RD','Toledo','OH','43612','GREAT LAKES TOOL MANUFACTURING CO','1800 N FOUNDRY RD','TOLEDO','OH','43612',NULL,NULL,'43612/1800','',0,2,2,3);
INSERT INTO "registry_spellings" VALUES(23,'SAINT ANNE LAUNDRY LLC','15 SAINT ANNE ST','Lowell','MA','01852','SAINT ANNE LAUNDRY LLC','15 SAINT ANNE ST','LOWELL','MA','01852',NULL,NULL,'01852/15','',0,3,3,5);
INSERT INTO "registry_spellings" VALUES(24,'GRANITE RIDGE FUND II LP','40 EXCHANGE PL STE 900','Providence','RI','02903','GRANITE RIDGE FUND II LP','40 EXCHANGE PL STE 900','PROVIDENCE','RI','02903',NULL,NULL,'02903/40','',0,4,4,6);
INSERT INTO "registry_spellings" VALUES(25,'GRANITE RIDGE FUND III LP','40 EXCHANGE PL STE 900','Providence','RI','02903','GRANITE RIDGE FUND III LP','40 EXCHANGE PL STE 900','PROVIDENCE','RI','02903',NULL,NULL,'02903/40','',0,5,5,7);
INSERT INTO "registry_spellings" VALUES(26,'BLUE HERON MARINA','9 HARBOR WAY','Annapolis','MD','21403','BLUE HERON MARINA','9 HARBOR WAY','ANNAPOLIS','MD','21403',NULL,NULL,'21403/9','city',0,6,6,9);
INSERT INTO "registry_spellings" VALUES(27,'CEDAR VALLEY CREAMERY CORP','58 DEPOT ST','Fargo','ND','58102','CEDAR VALLEY CREAMERY CORP','58 DEPOT ST','FARGO','ND','58102',NULL,NULL,'58102/58','',0,7,7,10);
INSERT INTO "registry_spellings" VALUES(28,'REDWING PRINTING INC','610 CANAL ST','Holyoke','MA','01040','REDWING PRINTING INC','610 CANAL ST','HOLYOKE','MA','01040',NULL,NULL,'01040/610','',0,8,8,12);
INSERT INTO "registry_spellings" VALUES(29,'OKAFOR BROTHERS ROOFING INC','77 MILL LN','Dayton','OH','45402','OKAFOR BROTHERS ROOFING INC','77 MILL LN','DAYTON','OH','45402',NULL,NULL,'45402/77','',0,9,9,17);
INSERT INTO "registry_spellings" VALUES(30,'BLUE HERON MARINA AND BOATYARD','9 HARBOR WAY','Annapolis','MD','21403','BLUE HERON MARINA AND BOATYARD','9 HARBOR WAY','ANNAPOLIS','MD','21403',NULL,NULL,'21403/9','',0,6,10,18);
INSERT INTO "registry_spellings" VALUES(31,'REDWING PRINTING LLC','610 CANAL ST','Holyoke','MA','01040','REDWING PRINTING LLC','610 CANAL ST','HOLYOKE','MA','01040',NULL,NULL,'01040/610','',0,11,11,19);
CREATE TABLE registry_superseded (
	source TEXT, 
	activity_id TEXT, 
	typed_name TEXT, 
	typed_street TEXT, 
	typed_city TEXT, 
	typed_state TEXT, 
	typed_zip TEXT, 
	fields TEXT, 
	reason TEXT, 
	batch_id INTEGER, 
	"row" INTEGER
);
CREATE TABLE registry_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT registry_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "registry_version" VALUES('0001');
CREATE INDEX registry_batches_by_digest ON registry_batches (digest);
CREATE UNIQUE INDEX registry_activities_by_id ON registry_activities (source, activity_id);
CREATE INDEX registry_activities_by_spelling ON registry_activities (spelling_id);
CREATE INDEX registry_spellings_by_place ON registry_spellings (place);
CREATE INDEX registry_spellings_by_company ON registry_spellings (company_id);
CREATE INDEX registry_decisions_by_spelling ON registry_decisions (spelling_id);
CREATE INDEX registry_events_by_company ON registry_events (company_id);
COMMIT;
