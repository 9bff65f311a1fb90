# Stored by dqkit 0.1.0. Never edit this folder: later releases must open it as it is.
version: 1
title: Stored orders
params: {year: 2026}
read: {separator: ';'}
sensitive: [email]
gates: {max_rejected: 3, min_rows: 1}
steps:
  - trim
  - missing: {tokens: [n/a]}
  - require: [id]
  - case: {column: email, to: lower}
  - map: {column: town, values: {Ely.: Ely}, apart: [[Ely, Elm]]}
  - number: {columns: [price, total], decimal: ','}
  - cast: {column: quantity, to: integer}
  - date: {column: day, from: ['%d.%m'], year: '${year}'}
    examples: [{input: '01.02', output: '2026-02-01'}]
  - pattern: {column: id, mask: A9, repairs: [{regex: '^#', with: ''}]}
    name: Valid id
  - check: {condition: total = quantity * price, on_fail: flag}
    where: town <> 'Elm'
  - unique: {column: id, keep: first}
  - drop: [email]
    enabled: false
