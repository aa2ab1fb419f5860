// Cbc has global state, so it solves one program at a time. Nor can its C interface be interrupted. So it runs on a
// thread that a cancelled query leaves behind, and with a limit on its time. While it is still wanted when that runs
// out, it starts again with a longer one.
#include <coin/Cbc_C_Interface.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <numeric>
#include <utility>

#include "algorithms/solver.hpp"
#include "base/detached.hpp"
#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace weft {
namespace {

struct Api {
  SharedLibrary library{"libCbcSolver.so.3", "coinor-libcbc3"};
  WEFT_LOAD(Cbc_getVersion);
  WEFT_LOAD(Cbc_newModel);
  WEFT_LOAD(Cbc_deleteModel);
  WEFT_LOAD(Cbc_loadProblem);
  WEFT_LOAD(Cbc_setInteger);
  WEFT_LOAD(Cbc_setParameter);
  WEFT_LOAD(Cbc_setLogLevel);
  WEFT_LOAD(Cbc_solve);
  WEFT_LOAD(Cbc_isProvenOptimal);
  WEFT_LOAD(Cbc_isProvenInfeasible);
  WEFT_LOAD(Cbc_isSecondsLimitReached);
  WEFT_LOAD(Cbc_getColSolution);
};

using Model = std::unique_ptr<Cbc_Model, void (*)(Cbc_Model*)>;

/// The matrix goes in column by column.
Model model_of(const LinearProgram& program, const Api& api) {
  std::vector<double> costs;
  std::array<std::vector<double>, 2> variable_bounds;
  for (const auto& [cost, least, most] : program.variables) {
    costs.push_back(cost);
    variable_bounds[0].push_back(least);
    variable_bounds[1].push_back(most);
  }
  std::array<std::vector<double>, 2> bounds;
  std::vector<CoinBigIndex> starts(costs.size() + 2);
  for (const auto& [terms, least, most] : program.constraints) {
    bounds[0].push_back(least);
    bounds[1].push_back(most);
    for (const auto& [variable, factor] : terms) ++starts[static_cast<size_t>(variable) + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> rows(static_cast<size_t>(starts.back()));
  std::vector<double> factors(rows.size());
  for (int row = 0; const LinearProgram::Constraint& constraint : program.constraints) {
    for (const auto& [variable, factor] : constraint.terms) {
      const auto place = static_cast<size_t>(starts[static_cast<size_t>(variable) + 1]++);
      rows[place] = row;
      factors[place] = factor;
    }
    ++row;
  }

  Model model(api.Cbc_newModel(), api.Cbc_deleteModel);
  const auto count = static_cast<int>(costs.size());
  api.Cbc_loadProblem(model.get(), count, static_cast<int>(bounds[0].size()), starts.data(), rows.data(),
                      factors.data(), variable_bounds[0].data(), variable_bounds[1].data(), costs.data(),
                      bounds[0].data(), bounds[1].data());
  for (int variable = 0; program.is_integral && variable < count; ++variable) api.Cbc_setInteger(model.get(), variable);
  return model;
}

/// What a query and the thread that solves for it share.
class Errand {
 public:
  explicit Errand(LinearProgram program) : program_(std::move(program)) {}

  void work(const Api& api) {
    constexpr double kFirstSeconds = 1;
    static std::mutex turn;
    std::exception_ptr failure;
    try {
      bool is_decided = false;
      for (double seconds = kFirstSeconds; !is_decided && !has_ended(); seconds *= 3) {
        const std::lock_guard lock(turn);
        is_decided = has_ended() || decide(api, seconds);
      }
    } catch (const std::exception&) {
      failure = std::current_exception();
    } catch (...) {  // Cbc's own are of no standard type
      failure = std::make_exception_ptr(Error(ErrorKind::Source, "Cbc has failed"));
    }
    end(failure);
  }

  std::optional<std::vector<double>> await(CancelToken& cancel) {
    const CancelToken::Subscription on_cancel(cancel, [&] { end(cancel.reason()); });
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return has_ended_; });
    if (failure_) std::rethrow_exception(failure_);
    return std::move(solution_);
  }

 private:
  /// False if the time was too short.
  bool decide(const Api& api, double seconds) {
    const Model model = model_of(program_, api);
    api.Cbc_setLogLevel(model.get(), 0);
    const std::string limit = std::to_string(seconds);
    for (const auto& [name, value] : {std::pair("log", "0"),
                                      {"slog", "0"},
                                      {"ratioGap", "0"},
                                      {"allowableGap", "0"},
                                      {"integerTolerance", "1e-9"},
                                      {"timeMode", "elapsed"},
                                      {"seconds", limit.c_str()}})
      api.Cbc_setParameter(model.get(), name, value);
    const auto start = std::chrono::steady_clock::now();
    // It takes SIGINT for itself, which a program that embeds Weft must get back.
    struct sigaction on_interrupt{};
    sigaction(SIGINT, nullptr, &on_interrupt);
    api.Cbc_solve(model.get());
    sigaction(SIGINT, &on_interrupt, nullptr);
    // A step that runs out of time can look like a proof to the next.
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (program_.is_integral && (api.Cbc_isSecondsLimitReached(model.get()) || taken.count() >= seconds)) return false;
    if (api.Cbc_isProvenInfeasible(model.get())) return true;
    if (!api.Cbc_isProvenOptimal(model.get()))
      throw Error(ErrorKind::Source, "Cbc has given up, with no proof of the best answer");
    const double* values = api.Cbc_getColSolution(model.get());
    solution_.emplace(values, values + program_.variables.size());
    return true;
  }

  bool has_ended() {
    const std::lock_guard lock(mutex_);
    return has_ended_;
  }

  void end(const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(has_ended_, true)) failure_ = failure;
    ended_.notify_one();
  }

  LinearProgram program_;
  std::optional<std::vector<double>> solution_;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
};

class Cbc final : public Solver {
 public:
  std::string name() const override { return "Cbc"; }
  std::string version() const override { return api_.Cbc_getVersion(); }

  std::optional<std::vector<double>> solve(LinearProgram program, CancelToken& cancel) const override {
    cancel.check();
    const auto errand = std::make_shared<Errand>(std::move(program));
    detached([errand, api = api_] { errand->work(api); });
    return errand->await(cancel);
  }

 private:
  Api api_;
};

}  // namespace

const Solver& cbc() {
  static const Cbc kCbc;
  return kCbc;
}

}  // namespace weft
