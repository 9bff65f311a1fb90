# For Indonesian food and drug licence numbers (NIE). Try it on notebooks/data/licences.csv.
version: 1
title: Licence numbers
params:
  # The two letters to put before nine bare digits. Without them, such numbers are rejected.
  prefix: ''
steps:
  - strip: {column: nie, remove: [punctuation, symbols, spaces]}
    name: No symbols or spaces

  - fold: {column: nie}
    name: ASCII only

  - case: {column: nie, to: upper}
    name: Upper case

  - mask: {column: nie, into: nie_pattern}
    name: Pattern as found

  - require: {column: nie}
    name: Has a number

  - pattern:
      column: nie
      mask: AA999999999
      repairs:
        - {regex: '^(BPOMRI|BPOM|POM)', with: ''}
        - {regex: '^([0-9]{9})$', with: '${prefix}$1', case: upper}
    name: Valid number
    note: The rows that leave this step are the valid ones, repeats included.
    examples:
      - {input: BPOMRIMD123456789, output: MD123456789}
      - {input: '123456789', fails: true}

  - unique: {column: nie, keep: first}
    name: No repeats
