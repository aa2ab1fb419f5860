#include "engine/deadline.hpp"

#include "base/text.hpp"

namespace weft {

Deadline::Deadline(std::chrono::duration<double> limit, std::function<std::vector<Source*>()> sources,
                   CancelToken& cancel)
    : thread_(Stack::ForWaiting, [this, limit, sources = std::move(sources), &cancel] {
        std::unique_lock lock(mutex_);
        if (changed_.wait_for(lock, limit, [&] { return is_met_; })) return;
        std::vector<std::string> busy;
        for (const Source* source : sources()) {
          if (source->is_busy()) busy.push_back(fmt::format("source \"{}\"", source->name()));
        }
        cancel.cancel(std::make_exception_ptr(
            error(ErrorKind::Timeout, "the statement reached its timeout of {:g} s{}{}", limit.count(),
                  busy.empty() ? "" : ", with a request under way to ", join(busy, " and "))));
      }) {}

Deadline::~Deadline() {
  const std::lock_guard lock(mutex_);
  is_met_ = true;
  changed_.notify_one();
}

}  // namespace weft
