"""Whether the number of tables in a database matters to reading one of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from compare import Case, Contender, Rows, compare, program
from harness import mariadb, postgres
from harness.paths import WEFT
from harness.process import attach

MANY, FEW = 10_000, 10
BATCH = 500  # tables that one transaction can lock


@contextmanager
def weft_over(count: int) -> Iterator[Contender]:
    """Each size has its own servers, since the databases of a MariaDB server share one catalog."""
    tables = [f"CREATE TABLE t{number} (id integer PRIMARY KEY, name varchar(20));" for number in range(count)]
    with postgres.server(autovacuum="off") as pg, mariadb.server(innodb_file_per_table="0") as my:
        for execute in [pg.execute, my.execute]:
            for start in range(0, count, BATCH):
                execute("".join(tables[start:start + BATCH]))
            execute("INSERT INTO t5 VALUES (1, 'one')")
        pg.execute("ANALYZE pg_class, pg_attribute, pg_type, pg_index, pg_constraint")  # as autovacuum would
        yield program(f"{count:,} tables", [WEFT, *attach(pg=pg.url, my=my.url)])


def check(rows: Rows) -> None:
    if rows != [["1", "one"]]:
        raise AssertionError(f"it gave {rows}")


def print_times(runs: int) -> None:
    cases = [Case("PostgreSQL", "SELECT * FROM pg.t5", check), Case("MariaDB", "SELECT * FROM my.t5", check)]
    with weft_over(MANY) as many, weft_over(FEW) as few:
        times = compare("Attaching a database and reading one table", [many, few], cases, runs)
    for case, among_many, among_few in zip(cases, *times):
        print(f"{case.name}: {(among_many - among_few) * 1000:+.1f} ms with {MANY:,} tables")
