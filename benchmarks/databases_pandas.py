"""The videos job from one table into another, as a pandas user would write it."""

import sys

import pandas as pd
import sqlalchemy

engine = sqlalchemy.create_engine(sys.argv[1])
counts = ["views", "likes", "dislikes", "comment_total"]
videos = pd.read_sql("SELECT * FROM videos", engine).dropna(subset="video_id")
videos[counts] = videos[counts].fillna(0).astype("int64")
videos = videos[videos["date"].str.fullmatch(r"\d\d\.\d\d")]
videos["date"] = "2017" + videos["date"].str[3:] + videos["date"].str[:2]
videos.to_sql("by_pandas", engine, index=False, if_exists="replace", chunksize=50_000)
