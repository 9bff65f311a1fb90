BEGIN TRANSACTION;
CREATE TABLE dqkit_history (
	version INTEGER NOT NULL
);
INSERT INTO "dqkit_history" VALUES(1);
CREATE TABLE dqkit_rules (
	fingerprint VARCHAR(64) NOT NULL, 
	text TEXT, 
	PRIMARY KEY (fingerprint)
);
INSERT INTO "dqkit_rules" VALUES('e02b107d7db5188356850f71b1c724acff2bd7b34b255cd024419a82753354aa','version: 1
title: orders
steps:
  - require: {columns: [code]}
');
CREATE TABLE dqkit_runs (
	run INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	ran_at DATETIME NOT NULL, 
	source TEXT NOT NULL, 
	input VARCHAR(64) NOT NULL, 
	rules VARCHAR(64) NOT NULL, 
	passed BOOLEAN NOT NULL, 
	rows_in BIGINT NOT NULL, 
	rows_clean BIGINT NOT NULL, 
	rows_rejected BIGINT NOT NULL, 
	rows_flagged BIGINT NOT NULL, 
	cells_changed BIGINT NOT NULL, 
	details TEXT NOT NULL, 
	observation TEXT NOT NULL, 
	PRIMARY KEY (run), 
	FOREIGN KEY(rules) REFERENCES dqkit_rules (fingerprint)
);
INSERT INTO "dqkit_runs" VALUES(1,'orders','2027-01-02 11:21:36.000000','frame','d11179f64df60769fea00dba13f884502aaf1fdbc2136061e93243006d046662','e02b107d7db5188356850f71b1c724acff2bd7b34b255cd024419a82753354aa',1,40,40,0,0,0,'{"params": {}, "gates": [{"gate": "max_rejected", "passed": true, "message": "0 of 40 rows were rejected (0.0%); the limit is 50%."}], "steps": [{"rule": "require", "description": "Require code.", "changed": 0, "flagged": 0, "rejected": 0, "tested": 40, "failed": 0}], "sensitive": []}','{"fingerprint":"d11179f64df60769fea00dba13f884502aaf1fdbc2136061e93243006d046662","profile":{"rows":40,"duplicate_rows":0,"columns":[{"name":"code","type":"text","rows":40,"missing":0,"distinct":39,"invalid":0,"min_length":6,"max_length":6,"minimum":null,"maximum":null,"mean":null,"variance":null,"quantiles":{},"histogram":[],"top":[{"value":"AB-532","count":2},{"value":"AB-109","count":1},{"value":"AB-122","count":1},{"value":"AB-129","count":1},{"value":"AB-202","count":1},{"value":"AB-223","count":1},{"value":"AB-290","count":1},{"value":"AB-321","count":1},{"value":"AB-324","count":1},{"value":"AB-327","count":1}],"patterns":[{"mask":"AA-999","count":40,"example":"AB-532"}],"collapsed":false,"category":null,"language":null,"estimated":[],"sensitive":false},{"name":"channel","type":"text","rows":40,"missing":0,"distinct":3,"invalid":0,"min_length":3,"max_length":5,"minimum":null,"maximum":null,"mean":null,"variance":null,"quantiles":{},"histogram":[],"top":[{"value":"shop","count":18},{"value":"phone","count":14},{"value":"web","count":8}],"patterns":[{"mask":"AAAA","count":18,"example":"shop"},{"mask":"AAAAA","count":14,"example":"phone"},{"mask":"AAA","count":8,"example":"web"}],"collapsed":false,"category":null,"language":null,"estimated":[],"sensitive":false}],"findings":[],"estimated":[]},"seen":{"code":{"values":{"AB-532":2,"AB-109":1,"AB-122":1,"AB-129":1,"AB-202":1,"AB-223":1,"AB-290":1,"AB-321":1,"AB-324":1,"AB-327":1,"AB-336":1,"AB-338":1,"AB-396":1,"AB-403":1,"AB-440":1,"AB-453":1,"AB-490":1,"AB-526":1,"AB-548":1,"AB-570":1,"AB-607":1,"AB-612":1,"AB-619":1,"AB-640":1,"AB-666":1,"AB-669":1,"AB-744":1,"AB-757":1,"AB-793":1,"AB-802":1,"AB-828":1,"AB-838":1,"AB-841":1,"AB-843":1,"AB-860":1,"AB-879":1,"AB-882":1,"AB-957":1,"AB-980":1},"patterns":{"AA-999":40},"outlines":{"A-9":40}},"channel":{"values":{"shop":18,"phone":14,"web":8},"patterns":{"AAAA":18,"AAAAA":14,"AAA":8},"outlines":{"A":40}}}}');
INSERT INTO "dqkit_runs" VALUES(2,'orders','2027-01-02 11:21:36.000000','frame','05b9256b44187bc50655664cdf356a872925332e66671f331078e558bc562f0c','e02b107d7db5188356850f71b1c724acff2bd7b34b255cd024419a82753354aa',1,40,40,0,0,0,'{"params": {}, "gates": [{"gate": "max_rejected", "passed": true, "message": "0 of 40 rows were rejected (0.0%); the limit is 50%."}], "steps": [{"rule": "require", "description": "Require code.", "changed": 0, "flagged": 0, "rejected": 0, "tested": 40, "failed": 0}], "sensitive": []}','{"fingerprint":"05b9256b44187bc50655664cdf356a872925332e66671f331078e558bc562f0c","profile":{"rows":40,"duplicate_rows":1,"columns":[{"name":"code","type":"text","rows":40,"missing":0,"distinct":37,"invalid":0,"min_length":6,"max_length":6,"minimum":null,"maximum":null,"mean":null,"variance":null,"quantiles":{},"histogram":[],"top":[{"value":"AB-556","count":2},{"value":"AB-622","count":2},{"value":"AB-673","count":2},{"value":"AB-124","count":1},{"value":"AB-239","count":1},{"value":"AB-265","count":1},{"value":"AB-268","count":1},{"value":"AB-277","count":1},{"value":"AB-280","count":1},{"value":"AB-281","count":1}],"patterns":[{"mask":"AA-999","count":40,"example":"AB-556"}],"collapsed":false,"category":null,"language":null,"estimated":[],"sensitive":false},{"name":"channel","type":"text","rows":40,"missing":0,"distinct":3,"invalid":0,"min_length":3,"max_length":4,"minimum":null,"maximum":null,"mean":null,"variance":null,"quantiles":{},"histogram":[],"top":[{"value":"shop","count":18},{"value":"app","count":16},{"value":"web","count":6}],"patterns":[{"mask":"AAA","count":22,"example":"app"},{"mask":"AAAA","count":18,"example":"shop"}],"collapsed":false,"category":null,"language":null,"estimated":[],"sensitive":false}],"findings":[{"kind":"duplicate_rows","column":null,"text":"1 row repeats an earlier row exactly.","count":1,"estimated":false,"examples":[],"fix":{"unique":{}}}],"estimated":[]},"seen":{"code":{"values":{"AB-556":2,"AB-622":2,"AB-673":2,"AB-124":1,"AB-239":1,"AB-265":1,"AB-268":1,"AB-277":1,"AB-280":1,"AB-281":1,"AB-286":1,"AB-336":1,"AB-341":1,"AB-432":1,"AB-462":1,"AB-468":1,"AB-470":1,"AB-472":1,"AB-509":1,"AB-524":1,"AB-533":1,"AB-572":1,"AB-626":1,"AB-637":1,"AB-638":1,"AB-643":1,"AB-707":1,"AB-770":1,"AB-790":1,"AB-832":1,"AB-852":1,"AB-856":1,"AB-872":1,"AB-881":1,"AB-908":1,"AB-915":1,"AB-979":1},"patterns":{"AA-999":40},"outlines":{"A-9":40}},"channel":{"values":{"shop":18,"app":16,"web":6},"patterns":{"AAA":22,"AAAA":18},"outlines":{"A":40}}}}');
COMMIT;
