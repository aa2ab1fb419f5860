"""Takes a port, a database, a user and a password. JPype runs the real driver in a JVM of this process."""

import json
import sys
from typing import Any

import jpype

JARS = ["/usr/share/java/postgresql.jar", "/usr/share/java/org.jpype.jar"]
DISTINCT = 2001  # of java.sql.Types


def rows(result: Any, *without: str) -> list[dict[str, str | None]]:
    shape = result.getMetaData()
    labels = {i: str(shape.getColumnLabel(i)) for i in range(1, shape.getColumnCount() + 1)}
    found = []
    while result.next():
        found.append({label: result.getString(i) for i, label in labels.items() if label.upper() not in without})
    return found


def result_shape(connection: Any, query: str) -> list[list[Any]]:
    shape = connection.createStatement().executeQuery(query).getMetaData()
    facts = ["ColumnName", "ColumnTypeName", "ColumnType", "Precision", "Scale", "ColumnClassName"]
    return [[*(getattr(shape, f"get{fact}")(i) for fact in facts), bool(shape.isAutoIncrement(i))]
            for i in range(1, shape.getColumnCount() + 1)]


def prepared(connection: Any) -> list[Any]:
    """Often enough for the driver to name the statement, and to ask for binary values."""
    statement = connection.prepareStatement(
        "SELECT id, total, placed, tags FROM shop.orders WHERE id >= ? AND code <> ? ORDER BY id")
    statement.setFetchSize(1)
    answers = []
    for least in range(8):
        statement.setInt(1, least % 3)
        statement.setString(2, "it's" if least % 2 else "b")
        answers.append(rows(statement.executeQuery(), "PLACED", "TAGS"))
    return answers


def browse(connection: Any) -> dict[str, Any]:
    about = connection.getMetaData()
    seen = {
        "session": [connection.getCatalog(), about.getUserName(), int(connection.getTransactionIsolation()),
                    int(about.getDatabaseMajorVersion()), int(about.getMaxTableNameLength()),
                    int(about.getMaxColumnsInIndex()), bool(connection.isValid(5))],
        "keywords": sorted(about.getSQLKeywords().split(",")),
        "catalogs": [row for row in rows(about.getCatalogs()) if row["TABLE_CAT"] == connection.getCatalog()],
        "schemas": rows(about.getSchemas(None, "sho%")),
        "tables": rows(about.getTables(None, "shop", "%", ["TABLE", "VIEW"])),
        "everything": rows(about.getTables(None, "shop", None, None)),
        "columns": rows(about.getColumns(None, "shop", "%", "%")),
        "primary key": rows(about.getPrimaryKeys(None, "shop", "lines")),
        "row identifier": rows(about.getBestRowIdentifier(None, "shop", "orders", 0, True)),
        "indexes": rows(about.getIndexInfo(None, "shop", "orders", False, True), "CARDINALITY", "PAGES"),
        "foreign keys": [rows(ask(None, "shop", "lines")) for ask in (about.getImportedKeys, about.getExportedKeys)],
        "routines": rows(about.getFunctions(None, "shop", "%")) + rows(about.getProcedures(None, "shop", "%")),
        "own types": rows(about.getUDTs(None, "shop", "%", [DISTINCT])),
        "types": [row for row in rows(about.getTypeInfo()) if row["TYPE_NAME"] in ("int4", "numeric", "_text", "uuid")],
        "privileges": sorted({str(row["TABLE_NAME"]) for row in rows(about.getTablePrivileges(None, "shop", "%"))}),
        "result": result_shape(connection, 'SELECT * FROM shop.orders, shop."Odd ""one"'),
    }
    connection.setSchema("shop")
    connection.setAutoCommit(False)
    return {**seen, "schema": connection.getSchema(), "prepared": prepared(connection)}


def main(port: str, database: str, user: str, password: str) -> None:
    jpype.startJVM("-XX:TieredStopAtLevel=1", "-Duser.timezone=UTC", classpath=JARS, convertStrings=True)
    settings = jpype.JClass("java.util.Properties")()
    settings.putAll({"user": user, "password": password})
    driver = jpype.JClass("org.postgresql.Driver")()
    print(json.dumps(browse(driver.connect(f"jdbc:postgresql://127.0.0.1:{port}/{database}", settings))))


if __name__ == "__main__":
    main(*sys.argv[1:])
