// Which blanks are solved for, and from which rows.
#include "algorithms/equations.hpp"

#include "algorithms/equation_solver.hpp"
#include "algorithms/numbering.hpp"
#include "base/text.hpp"
#include "functions/algebra.hpp"

namespace weft {
namespace {

class Solve final : public Algorithm {
 public:
  Solve(Equations equations, bool fits)
      : Algorithm({.name = "Solve", .keeps_order = true, .is_row_by_row = !fits}, equations.describe()),
        equations_(std::move(equations)),
        width_(equations_.variables.size()) {}

  void run(const Task& task, Yield& yield) const override {
    yield.rows = consecutive_rows(0, task.size);
    const size_t at_once = traits().is_row_by_row ? 1 : task.size;
    for (size_t first = 0; first < task.size; first += at_once)
      fill(task, Rows(yield.rows).subspan(first, at_once), yield);
  }

 private:
  void fill(const Task& task, Rows rows, Yield& yield) const {
    std::vector<size_t> blanks;
    for (size_t variable = 0; variable < width_; ++variable) {
      if (std::ranges::all_of(rows, [&](Row row) { return task.args[variable]->is_null(row); }))
        blanks.push_back(variable);
    }
    const std::optional<EquationSolver::Values> found = blanks.empty() ? std::nullopt : solve(task, rows, blanks);
    for (size_t variable = 0; variable < width_; ++variable) {
      const auto blank = static_cast<size_t>(std::ranges::find(blanks, variable) - blanks.begin());
      const Column& given = *task.args[variable];
      Column& result = yield.results[variable];
      for (const Row row : rows) {
        if (found && blank < blanks.size()) {
          result.push((*found)[blank].rounded(kAlgebraPlaces));
        } else {
          given.is_null(row) ? result.push_null() : result.push(given.number(row));
        }
      }
    }
  }

  std::optional<EquationSolver::Values> solve(const Task& task, Rows rows, const std::vector<size_t>& blanks) const {
    Selection observed;
    for (const Row row : rows) {
      const auto is_blank = [&](const ColumnPtr& values) { return values->is_null(row); };
      if (std::ranges::count_if(task.args.first(width_), is_blank) == std::ssize(blanks)) observed.push_back(row);
    }
    const size_t known = observed.size() * equations_.sides.size();
    if (known < blanks.size() || (traits().is_row_by_row && known > blanks.size())) return std::nullopt;

    EquationSolver::Values start;
    for (const size_t variable : blanks) {
      const Column& starts = *task.args[width_ + variable];
      start.push_back(starts.is_null(rows[0]) ? Real(1) : Real(starts.number(rows[0])));
    }
    const auto read_row = [&](size_t i, EquationSolver::Values& values) {
      for (size_t variable = 0; variable < width_; ++variable)
        values[variable] = Real(task.args[variable]->number(observed[i]));
    };
    try {
      return EquationSolver(equations_, blanks, observed.size(), read_row, task.cancel).solve(start);
    } catch (const Error& failure) {
      if (!is_fault(failure.kind())) throw;
      throw error(failure.kind(), "SOLVE fails for the {} with {}: {}",
                  traits().is_row_by_row ? "row" : "group that has a row", spelled(task, observed[0]),
                  failure.message());
    }
  }

  std::string spelled(const Task& task, Row row) const {
    size_t variable = 0;
    return join(equations_.variables, ", ", [&](const std::string& name) {
      return fmt::format("{} = {}", printable(name), shown(*task.args[variable++], row));
    });
  }

  Equations equations_;
  size_t width_;
};

}  // namespace

/// A term is written out where it is first used, and is its number afterwards.
std::string Equations::describe() const {
  std::vector<bool> is_written(terms.size());
  const std::function<std::string(size_t)> spell = [&](size_t number) {
    const Term& term = terms[number];
    std::string text = term.kind == Term::Kind::Variable ? variables[term.left] : "";
    if (term.kind == Term::Kind::Constant) format_numeric(term.value, text);
    if (term.kind < Term::Kind::Sum) return text;
    if (is_written[number]) return fmt::format("#{}", number);
    is_written[number] = true;
    text = spell(term.left);
    constexpr std::string_view kSigns = "  +-*/";
    return fmt::format("({} {} {})", text, kSigns[static_cast<size_t>(term.kind)], spell(term.right));
  };
  std::string text = join(sides, " and ", [&](const auto& equation) {
    const std::string left = spell(equation.first);
    return fmt::format("{} = {}", left, spell(equation.second));
  });
  format_numeric(tolerance, text += ", within ");
  return fmt::format("{} in {} rounds", text, most_rounds);
}

AlgorithmPtr solve_rows(Equations equations) { return std::make_unique<Solve>(std::move(equations), false); }

AlgorithmPtr fit_rows(Equations equations) { return std::make_unique<Solve>(std::move(equations), true); }

}  // namespace weft
