// The word-at-a-time CSV code, against the plainest definition of the same thing.

#include <gtest/gtest.h>

#include <random>

#include "formats/csv/decode.hpp"
#include "vector/value_text.hpp"

namespace weft::csv {
namespace {

struct Plain {
  std::vector<uint32_t> separators;
  size_t whole = 0;
  bool in_quotes = false;
};

Plain scan_bytes(std::string_view text) {
  Plain plain;
  bool may_open = true;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool toggles = text[i] == '"' && (plain.in_quotes || may_open);
    plain.in_quotes ^= toggles;
    const bool ends_line =
        !plain.in_quotes && (text[i] == '\n' || (text[i] == '\r' && !text.substr(i + 1).starts_with('\n')));
    const bool separates = ends_line || (!plain.in_quotes && text[i] == ',');
    if (separates) plain.separators.push_back(static_cast<uint32_t>(i));
    if (ends_line && text.substr(i) != "\r") plain.whole = i + 1;
    may_open = toggles || separates;
  }
  return plain;
}

std::string random_text(std::mt19937& random, std::string_view alphabet, size_t longest) {
  std::string text(random() % longest, ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Csv, SeparatorsAreThoseOutsideQuotes) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const std::string text =
        random_text(random, round % 2 == 0 ? "ab,\"\n\r" : "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,,,,\"\n", 300);
    const Block block = Block::of(text, 0);
    const Plain plain = scan_bytes(text);
    const Separators found = find_separators(block.text, ',');
    std::vector<uint32_t> offsets(found.offsets.begin() + 1, found.offsets.end());
    std::erase(offsets, text.size());
    ASSERT_EQ(offsets, plain.separators) << text;
    ASSERT_EQ(found.ends_in_quotes, plain.in_quotes) << text;
    ASSERT_EQ(whole_records(block.text, ','), plain.whole) << text;
  }
}

/// Quotes around a value send it down the general path.
void expect_both_paths_agree(const std::string& value, const Type& type) {
  const auto decode = [&](const std::string& field) {
    Records records(Block::of("x," + field + "\n", 0), ',');
    records.find_rows(2);
    Column column(type, 1);
    return decode_column(records, records.rows(), 1, {type}, {}, column) ? "misfit" : describe_value(column);
  };
  ASSERT_EQ(decode(value), decode('"' + value + '"')) << value;
}

TEST(Csv, FastNumbersEqualGeneralOnes) {
  std::mt19937 random(2);
  for (int round = 0; round < 50'000; ++round) {
    const std::string text = random_text(random, "001234567899-.:/", 20);
    expect_both_paths_agree(text, TypeId::BigInt);
    expect_both_paths_agree(text + '.' + random_text(random, "0159", 4), Type::decimal(15, 2));
  }
}

TEST(Csv, FastDatesEqualGeneralOnes) {
  std::mt19937 random(3);
  for (int round = 0; round < 50'000; ++round) {
    expect_both_paths_agree(fmt::format("{:04}-{:02}-{:02}", random() % 10'000, random() % 14, random() % 33),
                            TypeId::Date);
  }
}

}  // namespace
}  // namespace weft::csv
