#include <gtest/gtest.h>

#include "../../examples/source/calendar.hpp"
#include "answers.hpp"
#include "engine/session.hpp"

namespace weft {
namespace {

class ExampleSource : public testing::Test {
 protected:
  ExampleSource() { session_of(engine).catalog().attach(calendar::make_source("calendar", "calendar:")); }

  Engine engine;
};

TEST_F(ExampleSource, IsAskedOnlyForItsRange) {
  const std::string query =
      "SELECT day FROM calendar.days WHERE day BETWEEN '2031-03-01' AND '2031-03-14' AND weekday = 'friday'";
  EXPECT_EQ(answer(engine, query), "day\n2031-03-07\n2031-03-14\n");
  EXPECT_NE(answer(engine, "EXPLAIN " + query).find("Request calendar: from 2031-03-01 to 2031-03-14"),
            std::string::npos);
}

TEST_F(ExampleSource, PushdownChangesNoAnswer) {
  for (const std::string test : {"day = '0001-01-01'", "day >= '9999-12-30'", "day >= 'infinity'", "day <= '-infinity'",
                                 "day = NULL", "day > '9999-12-01' AND weekday >= 't'"}) {
    const std::string query = "SELECT count(*), min(day), max(weekday) FROM days WHERE " + test;
    engine.set("pushdown", "true");
    const std::string pushed = answer(engine, query);
    engine.set("pushdown", "false");
    EXPECT_EQ(pushed, answer(engine, query)) << test;
  }
}

}  // namespace
}  // namespace weft
