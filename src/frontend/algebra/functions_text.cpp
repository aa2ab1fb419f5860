#include "frontend/algebra/functions.hpp"

namespace weft::algebra {
namespace {

const Expr* bounded(const Call& call, const Expr* text) { return call.to("$algebra:string", {text}); }

/// Weft's function has the same name.
const Expr* may_grow(const Call& call) { return bounded(call, call.to(call.name, call.args)); }

const Expr* pad(const Call& call) {
  ExprList args = call.args;
  args[1] = call.operands.folded(call.to("$algebra:pad", {args[1]}));
  return call.to(call.name, std::move(args));
}

/// The optional start comes first.
const Expr* instr(const Call& call) {
  const size_t text = call.args.size() - 2;
  const ExprList texts = {call.argument(text, Param::String), call.argument(text + 1, Param::String)};
  return text == 0 ? call.to("strpos", texts)
                   : call.to("$algebra:instr", ExprList{call.argument(0, Param::Count)} + texts);
}

const Expr* charindex(const Call& call) { return call.to("strpos", {call.args[1], call.args[0]}); }

/// A number as the fourth argument is a position, and a text is the flags.
const Expr* regexp_replace(const Call& call) {
  constexpr size_t kFourth = 3;
  constexpr size_t kSixth = 5;
  ExprList args = call.args;
  const bool has_position =
      args.size() > kFourth + 1 || (args.size() > kFourth && call.operands.plain(args[kFourth])->type.is_number());
  for (size_t i = kFourth; i < args.size(); ++i)
    args[i] = call.argument(i, has_position && i < kSixth ? Param::Count : Param::String);
  return call.to("$algebra:regexp_replace", std::move(args));
}

const Expr* digest_of_that_name(const Call& call) {
  return call.to("$algebra:digest", {call.args[0], call.make.text(call.name)});
}

const Expr* hashbytes(const Call& call) { return call.to("$algebra:digest", {call.args[1], call.args[0]}); }

const Expr* standard_hash(const Call& call) {
  return call.to("$algebra:digest", {call.args[0], call.args.size() > 1 ? call.args[1] : call.make.text("sha1")});
}

}  // namespace

std::vector<Builtin> text_functions() {
  using enum Param;
  return {
      {"Len LENGTH CHAR_LENGTH CHARACTER_LENGTH", {String}, "length"},
      {"REVERSE", {String}, "reverse"},
      {"REPEAT REPLICATE", {String, Count}, "$algebra:repeat"},
      {"UCase UPPER", {String}, "$algebra:ucase"},
      {"LCase LOWER", {String}, "$algebra:lcase"},
      {"INITCAP", {String}, "initcap"},
      {"Trim", {String}, "$algebra:trim"},
      {"LTrim", {String}, "$algebra:ltrim"},
      {"RTrim", {String}, "$algebra:rtrim"},
      {"Left", {String, Length}, "left"},
      {"Right", {String, Length}, "right"},
      {"Mid", {String, Position, Length}, "substring", 1},
      {"SUBSTRING SUBSTR", {String, Count, Count}, "substring", 1},
      {"InStr", {Value, Value, Value}, instr, 1},
      {"STRPOS", {String, String}, "strpos"},
      {"CHARINDEX", {String, String}, charindex},
      {"Replace", {String, String, String}, may_grow},
      {"LPAD RPAD", {String, Count, String}, pad, 1},
      {"Chr CHAR", {Count}, "chr"},
      {"Asc", {String}, "$algebra:asc"},
      {"ASCII", {String}, "ascii"},
      {"CONCAT", {Printed}, may_grow, Builtin::kRepeats},
      {"CONCAT_WS", {String, Printed}, may_grow, Builtin::kRepeats},
      {"SPLIT_PART", {String, String, Count}, "split_part"},

      {"REGEXP_LIKE", {String, Regex, String}, "$algebra:regexp_like", 1},
      {"REGEXP_SUBSTR", {String, Regex, String}, "$algebra:regexp_substr", 1},
      {"REGEXP_COUNT", {String, Regex, String}, "$algebra:regexp_count", 1},
      {"REGEXP_REPLACE", {String, Regex, String, Value, Value, Value}, regexp_replace, 3},

      {"MD5", {String}, "md5"},
      {"SHA1 SHA256", {String}, digest_of_that_name},
      {"SHA2", {String, Count}, "$algebra:sha2"},
      {"HASHBYTES", {String, String}, hashbytes},
      {"STANDARD_HASH", {String, String}, standard_hash, 1},

      {"Levenshtein", {String, String}, "$algebra:levenshtein"},
      {"EditSimilarity", {String, String}, "$algebra:editsimilarity"},
      {"JaroWinkler", {String, String}, "$algebra:jarowinkler"},
      {"Trigram", {String, String}, "$algebra:trigram"},
      {"Soundex", {String}, "$algebra:soundex"},
  };
}

}  // namespace weft::algebra
