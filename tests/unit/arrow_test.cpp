// Arrow streams, providers and sessions, through the public interface.

#include <gtest/gtest.h>

#include <condition_variable>
#include <future>

#include "answers.hpp"
#include "formats/arrow/array_builder.hpp"
#include "formats/arrow/stream.hpp"
#include "weft/provider.hpp"

namespace weft {
namespace {

using Stream = arrow::Owned<ArrowArrayStream>;
using Names = std::vector<std::string>;

constexpr const char* kEndless = "SELECT i AS n, 'x' AS s FROM generate_series(1, 1000000000000) i";

/// The first column, which is a bigint. The status is that of the last call.
std::pair<std::vector<int64_t>, int> drain(Stream& stream) {
  std::vector<int64_t> values;
  for (;;) {
    arrow::Owned<ArrowArray> batch;
    if (const int status = stream->get_next(stream.get(), batch.get()); status != 0 || !batch) return {values, status};
    const auto* first = static_cast<const int64_t*>(batch->children[0]->buffers[1]);
    values.insert(values.end(), first, first + batch->length);
  }
}

/// Has one table, whose rows another engine computes.
class Numbers : public Provider {
 public:
  Names tables(const std::stop_token& /*stop*/) override { return {"Numbers"}; }

  ArrowSchema schema(const std::string& /*table*/, const std::stop_token& /*stop*/) override {
    Stream stream(Engine().query(declared));
    ArrowSchema schema{};
    stream->get_schema(stream.get(), &schema);
    return schema;
  }

  std::optional<uint64_t> row_count(const std::string& /*table*/, const std::stop_token& /*stop*/) override {
    return 4321;
  }

  ArrowArrayStream scan(const std::string& /*table*/, const Names& columns, const std::stop_token& stop) override {
    on_scan(columns, stop);
    return Engine().query(scanned);
  }

  std::string declared = "SELECT 1::bigint AS n, 'x' AS s";
  std::string scanned = "SELECT 'v' || i AS s, i::bigint AS n FROM generate_series(1, 5000) i";
  std::function<void(const Names&, const std::stop_token&)> on_scan = [](const Names&, const std::stop_token&) {};
};

class Provided : public testing::Test {
 protected:
  Provided() { engine.attach("app", numbers); }

  std::string failure(std::string_view query = "SELECT sum(n) FROM app.numbers") {
    return failure_of([&] { answer(engine, query); }).message();
  }

  std::shared_ptr<Numbers> numbers = std::make_shared<Numbers>();
  Engine engine;
};

TEST(Arrow, StreamOutlivesItsEngines) {
  auto engine = std::make_unique<Engine>();
  answer(*engine, "CREATE TABLE t AS SELECT i::bigint FROM generate_series(1, 10000) i");
  std::unique_ptr<Engine> session = engine->session();
  Stream stream(session->query("TABLE t"));
  answer(*session, "INSERT INTO t VALUES (0)");
  engine.reset();
  session.reset();
  const auto [values, status] = drain(stream);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(values.size(), 10000U);
}

TEST(Arrow, ChildOutlivesItsBatch) {
  arrow::Owned<ArrowArray> child;
  {
    Stream stream(Engine().query("SELECT 7::bigint"));
    arrow::Owned<ArrowArray> batch;
    ASSERT_EQ(stream->get_next(stream.get(), batch.get()), 0);
    child = arrow::Owned<ArrowArray>::take(batch->children[0]);
  }
  EXPECT_EQ(*static_cast<const int64_t*>(child->buffers[1]), 7);
}

TEST(Arrow, EarlyFailureIsThrownAndLateOneIsTheStreams) {
  Engine engine;
  EXPECT_EQ(failure_of([&] { Stream(engine.query("SELECT nope")); }).kind(), ErrorKind::UnknownColumn);
  Stream stream(engine.query("SELECT 1::bigint / (100000 - i) FROM generate_series(1, 200000) i"));
  EXPECT_EQ(drain(stream).second, EINVAL);
  EXPECT_TRUE(std::string_view(stream->get_last_error(stream.get())).starts_with("error[division-by-zero]"));
  EXPECT_EQ(drain(stream).second, EINVAL);
}

TEST(Arrow, CancelReachesOpenStreams) {
  Engine engine;
  Stream stream(engine.query(kEndless));
  engine.cancel();
  EXPECT_EQ(drain(stream).second, ECANCELED);
  EXPECT_EQ(answer(engine, "SELECT 1 AS a"), "a\n1\n");
}

TEST(Arrow, StoresAStreamAndAlwaysReleasesIt) {
  Engine engine;
  ArrowArrayStream rows = engine.query("SELECT 1.5::numeric AS n, ARRAY['a'] AS l");
  EXPECT_EQ(engine.store("t", &rows), 1U);
  rows = engine.query("TABLE t");
  EXPECT_EQ(engine.store("t", &rows, StoreMode::Append), 1U);
  EXPECT_EQ(answer(engine, "TABLE t"), "n,l\n1.5,{a}\n1.5,{a}\n");
  rows = engine.query(kEndless);
  EXPECT_EQ(failure_of([&] { engine.store("t", &rows); }).kind(), ErrorKind::AlreadyExists);
  EXPECT_EQ(rows.release, nullptr);
  EXPECT_EQ(failure_of([&] { engine.store("u", &rows); }).message(), "the Arrow stream has been released");
}

/// What becomes of one row of this format, whose buffer holds these numbers: its text, or else the error's.
std::string stored(const std::string& format, const std::vector<int32_t>& words,
                   const std::function<void(ArrowArray&)>& damage = nullptr) {
  arrow::ArrayBuilder column(1);
  column.add_no_validity();
  std::ranges::copy(words, column.add_buffer<int32_t>(words.size()));
  arrow::Owned<ArrowArray> values = column.finish();
  if (damage) damage(*values.get());
  arrow::ArrayBuilder batch(1);
  batch.add_no_validity();
  batch.add_child(std::move(values));
  ArrowArrayStream rows = arrow::make_stream({.format = "+s", .children = {{"v", format}}}, batch.finish());
  Engine engine;
  try {
    engine.store("t", &rows);
  } catch (const Error& failure) {
    return failure.message().substr(failure.message().find("\"v\"") + 3);
  }
  return answer(engine, "SET header = false; TABLE t");
}

TEST(Arrow, ReadsTheOlderIntervals) {
  EXPECT_EQ(stored("tiM", {14}), "1 year 2 mons\n");
  EXPECT_EQ(stored("tiD", {3, 1500}), "3 days 00:00:01.5\n");
}

TEST(Arrow, RefusesWhatIsMalformed) {
  EXPECT_EQ(stored("q", {}), " has the unknown format \"q\"");
  EXPECT_EQ(stored("d:x,1", {}), " has a malformed type \"d:x,1\"");
  EXPECT_EQ(stored("+l", {}), " has a malformed type \"+l\"");
  EXPECT_EQ(stored("u", {5, 2}), ", the array is malformed: an offset or a length is negative");
  EXPECT_EQ(stored("u", {0, 2}), ", the array is malformed: it lacks a buffer");
  EXPECT_EQ(stored("vu", {20, 0, 0, 0}), ", the array is malformed: a view points outside its buffers");
  EXPECT_EQ(stored("i", {1}, [](ArrowArray& array) { array.length = 0; }),
            ", the array is malformed: a position lies past its end");
  EXPECT_EQ(stored("i", {1}, [](ArrowArray& array) { array.offset = -1; }),
            ", the array is malformed: its length or offset is out of range");
}

TEST_F(Provided, IsAskedForTheColumnsInUse) {
  Names asked;
  numbers->on_scan = [&](const Names& columns, const std::stop_token&) { asked = columns; };
  EXPECT_EQ(answer(engine, "SELECT s FROM app.numbers WHERE n = 4999"), "s\nv4999\n");
  EXPECT_EQ(asked, (Names{"n", "s"}));
  EXPECT_EQ(answer(engine, "SELECT sum(n) FROM numbers"), "sum\n12502500\n");
  EXPECT_EQ(asked, Names{"n"});
  EXPECT_EQ(answer(engine, "SELECT count(*) FROM numbers"), "count\n5000\n");
  EXPECT_EQ(asked, Names());
}

TEST_F(Provided, IsASourceLikeAnyOther) {
  EXPECT_EQ(answer(engine, "SELECT count(*) FROM numbers a JOIN numbers b ON a.n = b.n + 1"), "count\n4999\n");
  EXPECT_EQ(answer(engine, "SELECT column_name FROM information_schema.columns WHERE table_schema = 'app'"),
            "column_name\nn\ns\n");
  EXPECT_NE(answer(engine, "EXPLAIN (FORMAT json) TABLE numbers").find("4321"), std::string::npos);
  EXPECT_EQ(failure("TABLE app.other"), "app has no table \"other\"");
  numbers->scanned = kEndless;
  EXPECT_EQ(answer(engine, "SELECT n FROM numbers LIMIT 1"), "n\n1\n");
}

TEST_F(Provided, FailuresNameIt) {
  numbers->scanned = "SELECT 1 AS other";
  EXPECT_EQ(failure(), "app.Numbers: the scan has no column \"n\"");
  numbers->scanned = "SELECT 'a' AS n";
  EXPECT_EQ(failure(), "app.Numbers: column \"n\" is bigint in the schema, but text in the scan");
  numbers->scanned = "SELECT 1::bigint / (100000 - i) AS n FROM generate_series(1, 200000) i";
  EXPECT_TRUE(failure().starts_with("app.Numbers: the Arrow stream failed: error[division-by-zero]"));
  numbers->on_scan = [](const Names&, const std::stop_token&) { throw std::runtime_error("no paper"); };
  EXPECT_EQ(failure(), "app.Numbers: no paper");
  numbers->on_scan = [](const Names&, const std::stop_token&) { throw Error(ErrorKind::StartOver, "again"); };
  EXPECT_EQ(failure(), "app.Numbers: again");
  numbers->on_scan = [](const Names&, const std::stop_token&) { throw 7; };
  EXPECT_EQ(failure(), "app.Numbers: an exception of unknown type was thrown");
  numbers->declared = "SELECT 1 AS n, 2 AS n";
  EXPECT_EQ(failure(), "app.Numbers: two Arrow columns are named \"n\"");
}

TEST_F(Provided, SlowScanIsToldToStop) {
  numbers->on_scan = [](const Names&, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
  };
  engine.set("timeout", "200ms");
  const Error failure = failure_of([&] { answer(engine, "TABLE numbers"); });
  EXPECT_EQ(failure.kind(), ErrorKind::Timeout);
}

TEST_F(Provided, SessionsRunAtOnceAndKeepToThemselves) {
  answer(engine, "CREATE TABLE t AS SELECT 0 AS own");
  std::vector<std::future<std::string>> answers;
  for (int i = 1; i <= 8; ++i) {
    answers.push_back(std::async(std::launch::async, [this, i] {
      const std::unique_ptr<Engine> session = engine.session();
      session->set("header", "false");
      session->set_parameters({std::to_string(i)});
      return answer(*session, "INSERT INTO t VALUES ($1); SELECT s FROM numbers WHERE n = (SELECT sum(own) FROM t)");
    }));
  }
  for (int i = 0; std::future<std::string> & each : answers) EXPECT_EQ(each.get(), 'v' + std::to_string(++i) + '\n');
  EXPECT_EQ(answer(engine, "TABLE t"), "own\n0\n");
}

}  // namespace
}  // namespace weft
