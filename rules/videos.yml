# For the 2017 export of YouTube's trending videos. Try it on notebooks/data/videos.csv.
version: 1
title: Trending videos
params:
  year: 2017
steps:
  - require: {columns: [video_id]}
    name: Has an id

  - fill: {columns: [views, likes, dislikes, comment_total], value: 0}
    name: Empty counts are zero

  - cast: {columns: [views, likes, dislikes, comment_total], to: integer}
    name: Counts are whole numbers

  - pattern: {column: date, mask: '99.99'}
    name: Date is day and month
    note: Excel turns 22.10 into 22.1, which is not January.

  - date: {column: date, from: ['%d.%m'], year: '${year}', to: '%Y%m%d'}
    name: Full date
    note: The export leaves out the year.
    examples:
      - {input: '13.09', output: '20170913'}
