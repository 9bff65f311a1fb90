"""The videos job by hand in streaming Polars: python videos_polars.py SOURCE OUT."""

import sys

import polars as pl

pl.scan_csv(sys.argv[1], infer_schema=False).filter(
    pl.col("video_id").is_not_null(), pl.col("date").str.contains(r"^\d\d\.\d\d$")
).with_columns(
    pl.col("views", "likes", "dislikes", "comment_total").fill_null("0").cast(pl.Int64),
    (pl.col("date") + ".2017").str.to_date("%d.%m.%Y").dt.to_string("%Y%m%d"),
).sink_csv(sys.argv[2])
