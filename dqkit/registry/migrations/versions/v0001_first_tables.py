"""Create the first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_FIELDS = "name street city state zip"
_TYPED = "typed_name typed_street typed_city typed_state typed_zip"


def _create(table: str, key: str, texts: str, numbers: str = "") -> None:
    op.create_table(
        f"registry_{table}",
        *(
            sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)
            for name in key.split()
        ),
        *(sa.Column(name, sa.Text) for name in texts.split()),
        *(sa.Column(name, sa.Integer) for name in numbers.split()),
    )


def _index(table: str, name: str, *columns: str, unique: bool = False) -> None:
    op.create_index(f"registry_{table}_by_{name}", f"registry_{table}", columns, unique=unique)


def upgrade() -> None:
    op.create_table(
        "registry_settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text),
    )
    _create("batches", "id", "source file digest at", "rows added corrected disqualified")
    _create("activities", "", "source activity_id fields", "spelling_id batch_id row")
    _create("superseded", "", f"source activity_id {_TYPED} fields reason", "batch_id row")
    _create(
        "spellings",
        "id",
        f"{_TYPED} {_FIELDS} fault reason place amended",
        "activities company_id home_id answers",
    )
    _create(
        "companies", "id", f"{_FIELDS} status name_key place", "activities spellings merged_into"
    )
    _create("doubts", "spelling_id other_id", "reason")
    _create("decisions", "id", "at", "spelling_id other_id same")
    _create(
        "events",
        "id",
        "at kind cause spellings other_spellings",
        "company_id other_id activities other_activities",
    )
    _index("batches", "digest", "digest")
    _index("activities", "id", "source", "activity_id", unique=True)
    _index("activities", "spelling", "spelling_id")
    _index("spellings", "place", "place")
    _index("spellings", "company", "company_id")
    _index("decisions", "spelling", "spelling_id")
    _index("events", "company", "company_id")
