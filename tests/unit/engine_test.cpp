#include <gtest/gtest.h>

#include <string>

#include "answers.hpp"

namespace weft {
namespace {

TEST(Engine, SettingsApplyToLaterQueries) {
  Engine engine;
  EXPECT_EQ(answer(engine, "SELECT 1 AS a"), "a\n1\n");
  engine.set("format", "ndjson");
  engine.set("threads", "3");
  EXPECT_EQ(answer(engine, "SELECT 1 AS a"), "{\"a\":1}\n");
  EXPECT_EQ(failure_of([&] { engine.set("colour", "red"); }).kind(), ErrorKind::Usage);
}

TEST(Engine, EventsAreThoseOfTheLastScript) {
  Engine engine;
  engine.set("lang", "algebra");
  EXPECT_EQ(answer(engine, "π Len('ab') → a (UNIT)"), "a\n2\n");
  EXPECT_EQ(answer(engine, "π code (σ code = 'EXPR-001' (relix.rules))"), "code\nEXPR-001\n");
  EXPECT_EQ(answer(engine, "π code, rows (σ stage = 'EXECUTE' (relix.events))"), "code,rows\nROWS,1\n");
}

TEST(Engine, ErrorHasKindAndSpan) {
  Engine engine;
  const Error failure = failure_of([&] { answer(engine, "SELECT nope"); });
  EXPECT_EQ(failure.kind(), ErrorKind::UnknownColumn);
  EXPECT_EQ(failure.span().offset, 7U);
  EXPECT_EQ(failure.span().length, 4U);
}

TEST(Engine, CancelEndsOnlyTheRunningScript) {
  Engine engine;
  const Output cancelling{.write = [&](std::string_view) { engine.cancel(); }};
  EXPECT_EQ(failure_of([&] { engine.run("SELECT * FROM generate_series(1, 1000000000000)", cancelling); }).kind(),
            ErrorKind::Cancelled);
  engine.cancel();
  EXPECT_EQ(answer(engine, "SELECT 2 AS a"), "a\n2\n");
}

TEST(Engine, ExceptionOfACallbackComesBack) {
  Engine engine;
  const Output throwing{.write = [](std::string_view) { throw std::out_of_range("full"); }};
  EXPECT_THROW(engine.run("SELECT * FROM generate_series(1, 1000000)", throwing), std::out_of_range);
}

TEST(Engine, FailedQueryGivesItsMemoryBack) {
  Engine engine;
  engine.set("memory-limit", "20MB");
  engine.set("spill-limit", "20MB");
  for (int i = 0; i < 5; ++i) {
    const auto sort_too_much = [&] { answer(engine, "SELECT g FROM generate_series(1, 100000000) g ORDER BY -g"); };
    EXPECT_EQ(failure_of(sort_too_much).kind(), ErrorKind::OutOfMemory);
    EXPECT_EQ(answer(engine, "SELECT count(DISTINCT g) AS n FROM generate_series(1, 50000) g"), "n\n50000\n");
  }
}

}  // namespace
}  // namespace weft
