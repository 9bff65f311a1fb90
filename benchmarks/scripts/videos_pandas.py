"""The videos job by hand in pandas: python videos_pandas.py SOURCE OUT."""

import sys

import pandas as pd

COUNTS = ["views", "likes", "dislikes", "comment_total"]

videos = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False, na_values=[""])
videos = videos[videos.video_id.notna() & videos.date.str.fullmatch(r"\d\d\.\d\d")]
videos[COUNTS] = videos[COUNTS].fillna("0").astype("int64")
videos["date"] = pd.to_datetime(videos.date + ".2017", format="%d.%m.%Y").dt.strftime("%Y%m%d")
videos.to_csv(sys.argv[2], index=False)
