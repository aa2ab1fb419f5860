"""TPC-DS: its 99 queries over CSV files, and the check of an answer."""

from harness.process import attach
from harness.tpc import Benchmark, same_row

# The queries read these as text, as they are declared, but their files hold only digits. Views give them that type.
# Every other column has the type that Weft infers, which makes each integer a bigint.
CODES = {"customer_address": ["ca_street_number"], "store": ["s_street_number", "s_zip"]}


class Tpcds(Benchmark):
    def __init__(self, scale: float) -> None:
        super().__init__("tpcds", scale)
        self.queries[90] = self.queries[90].replace(") AT,", ') "at",')  # a reserved word in later DuckDBs
        self.sources = attach(**{table: self.csv / f"{table}.csv" for table in self.columns if table not in CODES})

    def views(self, query: str) -> str:
        """The statements that have to come before a query."""
        def view(table: str) -> str:
            columns = (f"{name}::text AS {name}" if name in CODES[table] else name for name in self.columns[table])
            return f"CREATE VIEW {table} AS SELECT {', '.join(columns)} FROM {self.file_literal(table)};\n"

        return "".join(view(table) for table in self.tables_in(query) if table in CODES)

    def check(self, number: int, rows: list[list[str]]) -> None:
        """Tied rows may come in any order, and a LIMIT may keep any of them."""
        answer = self._answers[number]
        if len(rows) != answer["count"]:
            raise AssertionError(f"query {number} gave {len(rows)} rows, not {answer['count']}")
        runs = iter(answer["runs"])
        tied: list[list[str]] = []
        for row in rows:
            tied = tied or list(next(runs))
            match = next((other for other in tied if same_row(row, other, tolerance=1e-9)), None)
            if match is None:
                raise AssertionError(f"query {number} gave {row}, not one of {tied[:5]}")
            tied.remove(match)
