# The built-in categories, in the format of a user's dictionary. Where two fit a column
# equally well, the earlier one wins. `reference` names a table in reference.py.
version: 1
categories:
  yes_no:
    values:
      - {en: ["Yes", "True", "Y"], fr: [Oui, Vrai], es: [Sí, Verdadero], de: [Ja, Wahr]}
      - {en: ["No", "False", "N"], fr: [Non, Faux], es: ["No", Falso], de: [Nein, Falsch]}
  sex:
    personal: true
    values:
      - {en: [Male, Man], fr: [Homme, Masculin], es: [Hombre, Masculino], de: [Männlich, Mann], code: [M, H]}
      - {en: [Female, Woman], fr: [Femme, Féminin], es: [Mujer, Femenino], de: [Weiblich, Frau], code: [F, W]}
  civility:
    determines: sex
    values:
      - {en: [Mr, Mister], fr: [M, Monsieur], es: [Sr, Señor], de: Herr, parent: Male}
      - {en: Mrs, fr: [Mme, Madame], es: [Sra, Señora], de: Frau, parent: Female}
      - {en: Miss, fr: [Mlle, Mademoiselle, Melle], es: [Srta, Señorita], de: [Fräulein, Frl], parent: Female}
      - {en: Ms, parent: Female}
      - {en: Mx}
      - {any: [Dr, Doctor, Docteur, Doktor]}
      - {any: [Prof, Professor, Professeur, Profesor, Pr]}
  blood_group:
    personal: true
    values: [A+, A-, B+, B-, AB+, AB-, O+, O-]
  continent:
    reference: continent
  us_state:
    reference: us_state
  country:
    reference: country
    determines: continent
  language:
    reference: language
  currency:
    reference: currency
  zip_code:
    reference: zip_code
    determines: us_state
    complete: false
  first_name:
    reference: first_name
    personal: true
    complete: false
  surname:
    reference: surname
    personal: true
    complete: false
  us_county:
    reference: us_county
    complete: false
  city:
    reference: city
    determines: country
    complete: false
  email:
    personal: true
    regex: '[^@\s,;]+@[^@\s,;.]+(\.[^@\s,;.]+)+'
  url:
    regex: '(?i)(https?://|ftp://|www\.)\S+'
  date:
    regex: '(?x)(
      ([12][0-9]{3}[-/.][0-3]?[0-9][-/.][0-3]?[0-9]
      | [0-3]?[0-9][-/][0-3]?[0-9][-/]([12][0-9])?[0-9]{2}
      | [0-3]?[0-9]\.[0-3]?[0-9]\.([12][0-9]{3}|[0-9]{2})
      | [0-3]?[0-9]\.?[-\ ](de\ )?\p{L}{3,10}\.?[-\ ](de\ )?([12][0-9])?[0-9]{2}
      | \p{L}{3,9}\.?\ [0-3]?[0-9],\ [12][0-9]{3})
      ([T\ ][0-2]?[0-9]:[0-5][0-9].{0,20})?)'
  phone:
    personal: true
    regex: '(?x)
      \+[1-9]([-\ .()]{0,2}[0-9]){7,14}
      | 0[1-9]([-\ ./]?[0-9]){8,9}
      | (1[-\ .])?(\([2-9][0-9]{2}\)\ ?|[2-9][0-9]{2}[-\ .])[0-9]{3}[-\ .][0-9]{4}'
  address:
    personal: true
    complete: false
    regex: '.{0,80}[0-9].{0,80}'
    keywords: [street, st, avenue, ave, road, rd, drive, dr, boulevard, blvd, lane, ln, highway, hwy,
      parkway, pkwy, way, place, court, circle, box, rue, chemin, allée, impasse, quai, calle, avenida,
      paseo, plaza, straße, strasse, str, weg, platz, gasse]
