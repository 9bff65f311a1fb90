# For a patient list without a header, mostly in French. Try it on notebooks/data/patients.csv.
# It is what `dqkit suggest` writes for that table, with the steps named and merged after review.
version: 1
title: Patients
read:
  header: false
  names: [id, first_name, civility, sex, blood_group, birth_date, phone, city, country, continent]
sensitive: [first_name, sex, blood_group, birth_date, phone]
steps:
  - trim: {collapse: false}
    name: No padding

  - missing: {tokens: ['NULL']}
    name: NULL is empty

  - date:
      column: birth_date
      from: ['%d-%m-%Y', '%m-%d-%Y', '%Y-%d-%m']
      to: '%d-%m-%Y'
      on_fail: flag
    name: One date format
    note: A year and month alone is flagged and left as it is.

  - pattern:
      column: phone
      mask: '9999999999'
      repairs:
        - {regex: '[-./() ]', with: ''}
      on_fail: flag
    name: One phone layout

  - map:
      column: city
      values: {Pari: Paris, Beijing: Pékin, Geneva: Genève, London: Londres}
    name: Cities in French

  - category: {column: civility, is: civility, language: fr, on_fail: flag}
    name: Civility in French

  - category: {column: country, is: country, language: fr, typos: true, on_fail: flag}
    name: Countries in French

  - category: {column: continent, is: continent, language: fr, typos: true, on_fail: flag}
    name: Continents in French

  - dependency:
      key: civility
      column: sex
      only_known: true
      known:
        - [M, M]
        - [Mlle, F]
        - [Mme, F]
    name: Sex follows civility

  - dependency:
      key: city
      column: country
      only_known: true
      known:
        - [Alger, Algérie]
        - [Dakar, Sénégal]
        - [Genève, Suisse]
        - [Londres, Royaume-Uni]
        - [Lyon, France]
        - [Marseille, France]
        - [Paris, France]
        - [Paris, États-Unis]
        - [Pékin, Chine]
    name: Country follows city
    note: A second row for a city is another right answer. There is a Paris in Texas.

  - dependency:
      key: country
      column: continent
      known:
        - [Algérie, Afrique]
        - [Chine, Asie]
        - [France, Europe]
        - [Royaume-Uni, Europe]
        - [Suisse, Europe]
        - [Sénégal, Afrique]
        - [États-Unis, Amérique du Nord]
    name: Continent follows country

  - require: {columns: [id, first_name, sex, birth_date, country], on_fail: flag}
    name: Nothing essential is missing

  - unique: {column: id, on_fail: flag}
    name: One row per patient

  - allowed: {column: civility, values: [M, Mlle, Mme], on_fail: flag}
    name: Known civility

  - category: {column: blood_group, is: blood_group, on_fail: flag}
    name: Known blood group
