"""Takes a URL, and perhaps other tables to read. It runs in the environment that has SQLAlchemy, pandas and asyncpg."""

import asyncio
import json
import sys
from typing import Any

import asyncpg
import pandas
import sqlalchemy


def reflect(url: str) -> dict[str, Any]:
    engine = sqlalchemy.create_engine(url, connect_args={"options": "-c timezone=UTC -c search_path=shop"})
    inspector = sqlalchemy.inspect(engine)
    seen = {"has schema": "shop" in inspector.get_schema_names(), "default": inspector.default_schema_name,
            "has table": [inspector.has_table(name, "shop") for name in ["orders", "nothing"]],
            "views": inspector.get_view_names("shop") + inspector.get_materialized_view_names("shop"),
            "others": inspector.get_sequence_names("shop") + inspector.get_temp_table_names()}
    for name in sorted(inspector.get_table_names("shop")):
        seen[name] = [getattr(inspector, f"get_{part}")(name, "shop") for part in [
            "columns", "pk_constraint", "unique_constraints", "foreign_keys", "indexes", "check_constraints",
            "table_comment"]]
    tables = sqlalchemy.MetaData()
    tables.reflect(engine, schema="shop")
    orders = sqlalchemy.Table("orders", sqlalchemy.MetaData(), autoload_with=engine)
    query = sqlalchemy.select(orders).where(orders.c.total > 5).order_by(orders.c.id)
    frames = [pandas.read_sql(query, engine), pandas.read_sql_table("lines", engine, schema="shop"),
              pandas.read_sql("SELECT code, sum(weight) FROM orders JOIN lines ON id = order_id "
                              "GROUP BY 1 ORDER BY 1", engine)]
    return {**seen, "all": sorted(tables.tables), "frames": [[str(each.dtypes), each.to_csv()] for each in frames]}


async def fetch_arrays(url: str) -> list[Any]:
    """asyncpg asks the catalog about each type of array that it meets."""
    connection = await asyncpg.connect(url)
    rows = await connection.fetch(
        "SELECT ARRAY[id, 7], ARRAY[total], tags FROM shop.orders WHERE id = ANY ($1) ORDER BY 1", [1, 3])
    await connection.close()
    return [tuple(row) for row in rows]


def read_table(url: str, schema: str, name: str) -> list[Any]:
    engine = sqlalchemy.create_engine(url)
    key = sqlalchemy.inspect(engine).get_pk_constraint(name, schema)["constrained_columns"]
    return [key, pandas.read_sql_table(name, engine, schema=schema).to_csv(index=False)]


def main(url: str, *tables: str) -> dict[str, Any]:
    if tables:
        return {table: read_table(url, *table.split(".")) for table in tables}
    answers = {driver: reflect(url.replace(":", f"+{driver}:", 1)) for driver in ["psycopg", "psycopg2"]}
    return {**answers, "asyncpg": asyncio.run(fetch_arrays(url))}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:]), default=repr))
