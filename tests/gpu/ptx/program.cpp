#include "gpu/ptx/program.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <stdexcept>

namespace restride::test::ptx {
namespace {

using Words = std::vector<std::string_view>;

const std::map<std::string_view, Opcode> opcodes = {
    {"abs", Opcode::abs},
    {"add", Opcode::add},
    {"and", Opcode::bit_and},
    {"bar", Opcode::barrier},
    {"bfe", Opcode::extract_bits},
    {"bfi", Opcode::insert_bits},
    {"bra", Opcode::branch},
    {"cvt", Opcode::convert},
    {"cvta", Opcode::convert_address},
    {"div", Opcode::divide},
    {"fma", Opcode::fused_multiply_add},
    {"ld", Opcode::load},
    {"mad", Opcode::multiply_add},
    {"max", Opcode::max},
    {"min", Opcode::min},
    {"mov", Opcode::move},
    {"mul", Opcode::multiply},
    {"neg", Opcode::negate},
    {"not", Opcode::bit_not},
    {"or", Opcode::bit_or},
    {"prmt", Opcode::permute},
    {"rcp", Opcode::reciprocal},
    {"rem", Opcode::remainder},
    {"ret", Opcode::exit},
    {"selp", Opcode::select},
    {"setp", Opcode::compare},
    {"shf", Opcode::funnel_shift},
    {"shl", Opcode::shift_left},
    {"shr", Opcode::shift_right},
    {"st", Opcode::store},
    {"sub", Opcode::subtract},
    {"xor", Opcode::bit_xor},
};

// A comparison is the set of outcomes for which it holds. The empty entries ask for what the
// interpreter does anyway, such as rounding to the nearest.
const std::map<std::string_view, std::vector<Modifier>> modifiers = [] {
  using M = Modifier;
  return std::map<std::string_view, std::vector<Modifier>>{
      {"global", {M::global}},
      {"shared", {M::shared}},
      {"param", {M::param}},
      {"hi", {M::high}},
      {"wide", {M::wide}},
      {"l", {M::left}},
      {"rni", {M::to_nearest_integer}},
      {"rzi", {M::to_integer_towards_zero}},
      {"rmi", {M::to_integer_below}},
      {"lt", {M::if_less}},
      {"le", {M::if_less, M::if_equal}},
      {"eq", {M::if_equal}},
      {"ne", {M::if_less, M::if_greater}},
      {"ge", {M::if_greater, M::if_equal}},
      {"gt", {M::if_greater}},
      {"ltu", {M::if_less, M::if_unordered}},
      {"leu", {M::if_less, M::if_equal, M::if_unordered}},
      {"neu", {M::if_less, M::if_greater, M::if_unordered}},
      {"geu", {M::if_greater, M::if_equal, M::if_unordered}},
      {"gtu", {M::if_greater, M::if_unordered}},
      {"nan", {M::if_unordered}},
      {"num", {M::if_less, M::if_equal, M::if_greater}},
      {"rn", {}},
      {"lo", {}},
      {"r", {}},
      {"wrap", {}},
      {"uni", {}},
      {"sync", {}},
      {"to", {}},
      {"nc", {}},
      {"v2", {}},
      {"v4", {}}};
}();

[[noreturn]] void refuse(const char* what, std::string_view text) {
  throw std::runtime_error(std::string("unknown PTX ") + what + ": " + std::string(text));
}

// The pieces between any of the separators, without the empty ones.
Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return words;
}

std::optional<Type> type_named(std::string_view name) {
  using Kind = Type::Kind;
  if (name == "pred") return Type{Kind::bits, 1};
  const std::pair<std::string, Kind> prefixes[] = {{"b", Kind::bits},
                                                   {"u", Kind::unsigned_int},
                                                   {"s", Kind::signed_int},
                                                   {"f", Kind::floating},
                                                   {"bf", Kind::bfloat}};
  for (const auto& [prefix, kind] : prefixes) {
    if (name == prefix + "16x2" && Type{kind}.is_real()) return Type{kind, 16, true};
    for (const int bits : {8, 16, 32, 64}) {
      if (name == prefix + std::to_string(bits)) return Type{kind, bits};
    }
  }
  return {};
}

class Parser {
 public:
  Program parse(std::string_view parameters, std::string_view body) {
    std::size_t parameter_bytes = 0;
    for (const std::string_view declaration : split(parameters, ",")) {
      if (declaration.find(".param") != std::string_view::npos)
        program_.parameters.push_back(place(declaration, parameter_bytes));
    }
    for (const std::string_view statement : split(body, ";")) parse_statement(statement);
    program_.static_shared_bytes = (program_.static_shared_bytes + 15) / 16 * 16;
    for (const auto& [name, operand] : operands_) {
      if (operand < 0) program_.constants[static_cast<std::size_t>(~operand)] = value_of(name);
    }
    return std::move(program_);
  }

 private:
  // Lays out a variable such as ".param .align 16 .b8 name[48]" after `end`.
  Variable place(std::string_view declaration, std::size_t& end) {
    const Words words = split(declaration, " \t\n[]");
    std::size_t alignment = 0;
    std::size_t bytes = 0;
    std::size_t i = 1;
    for (; words.at(i)[0] == '.'; ++i) {
      // An alignment after the type is that of what a pointer points to.
      if (words[i] == ".align" && ++i < words.size() && bytes == 0)
        alignment = std::stoul(std::string(words[i]));
      if (const std::optional<Type> type = type_named(words[i].substr(1)))
        bytes = static_cast<std::size_t>(type->bits / 8);
    }
    if (bytes == 0) refuse("declaration", declaration);
    alignment = std::max(alignment, bytes);
    if (i + 1 < words.size()) bytes *= std::stoul(std::string(words[i + 1]));
    const std::size_t offset = (end + alignment - 1) / alignment * alignment;
    addresses_[words[i]] = offset;
    end = offset + bytes;
    return {offset, bytes};
  }

  void parse_statement(std::string_view text) {
    // Scopes mean nothing here, and labels have no semicolon of their own.
    for (;;) {
      text.remove_prefix(std::min(text.find_first_not_of(" \t\n{}"), text.size()));
      const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
      if (word.empty() || word == ".pragma") return;
      if (word == ".shared") return static_cast<void>(place(text, program_.static_shared_bytes));
      if (word == ".reg") return declare_registers(text);
      if (word.back() != ':') return program_.code.push_back(parse_instruction(text));
      addresses_[word.substr(0, word.size() - 1)] = program_.code.size();
      text.remove_prefix(word.size());
    }
  }

  // nvcc's own registers start with % and need no declaration here. Those of inline PTX do not.
  void declare_registers(std::string_view text) {
    for (const std::string_view name : split(text, " \t\n,")) {
      if (std::isalpha(name[0]) != 0 && operands_.count(name) == 0)
        operands_[name] = static_cast<Operand>(program_.register_count++);
    }
  }

  Instruction parse_instruction(std::string_view text) {
    Instruction instruction;
    Words words = split(text, " \t\n,{}[]");
    if (words[0][0] == '@') {
      instruction.is_guard_negated = words[0][1] == '!';
      instruction.guard = operand_of(words[0].substr(instruction.is_guard_negated ? 2 : 1));
      words.erase(words.begin());
    }
    parse_operation(words[0], instruction);

    // The results come first. There are several where they are in braces.
    const std::string_view operands =
        text.substr(static_cast<std::size_t>(words[0].data() + words[0].size() - text.data()));
    const Opcode opcode = instruction.opcode;
    std::size_t results =
        opcode == Opcode::store || opcode == Opcode::branch || opcode == Opcode::barrier ? 0 : 1;
    if (results != 0 && operands.find('{') < operands.find(','))
      results = split(operands.substr(0, operands.find('}')), ",").size();
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::size_t plus = words[i].find('+');
      if (plus != std::string_view::npos)
        instruction.offset_bytes = std::stoll(std::string(words[i].substr(plus + 1)));
      (i <= results ? instruction.results : instruction.sources)
          .push_back(operand_of(words[i].substr(0, plus)));
    }
    return instruction;
  }

  // An opcode with its modifiers and types, such as "cvt.rni.s32.f32".
  static void parse_operation(std::string_view operation, Instruction& instruction) {
    const Words parts = split(operation, ".");
    const auto opcode = opcodes.find(parts[0]);
    if (opcode == opcodes.end() || operation[0] == '.') refuse("opcode", operation);
    instruction.opcode = opcode->second;
    for (std::size_t i = 1; i < parts.size(); ++i) {
      if (const std::optional<Type> type = type_named(parts[i])) {
        (instruction.type.bits == 0 ? instruction.type : instruction.source_type) = *type;
        continue;
      }
      const auto meanings = modifiers.find(parts[i]);
      if (meanings == modifiers.end()) refuse("modifier", operation);
      for (const Modifier modifier : meanings->second)
        instruction.modifiers |= 1U << static_cast<int>(modifier);
    }
  }

  Operand operand_of(std::string_view name) {
    const auto known = operands_.find(name);
    if (known != operands_.end()) return known->second;
    if (name[0] != '%' && name != "_") {
      program_.constants.push_back(0);
      return operands_[name] = ~static_cast<Operand>(program_.constants.size() - 1);
    }
    // Special registers that are not known here have no number at their end.
    if (name != "_" && std::isdigit(name.back()) == 0) refuse("register", name);
    return operands_[name] = static_cast<Operand>(program_.register_count++);
  }

  std::uint64_t value_of(std::string_view name) const {
    if (addresses_.count(name) != 0) return addresses_.at(name);
    if (name.find("shared_memory") != std::string_view::npos) return program_.static_shared_bytes;
    if (std::isdigit(name[0]) == 0 && name[0] != '-') refuse("name", name);
    // A float is written as its bits.
    const bool is_float = name.size() > 2 && name[0] == '0' && (name[1] == 'f' || name[1] == 'd');
    return std::stoull(std::string(name.substr(is_float ? 2 : 0)), nullptr, is_float ? 16 : 0);
  }

  Program program_;
  std::map<std::string_view, std::uint64_t> addresses_;
  std::map<std::string_view, Operand> operands_{
      {"%tid.x", thread_x}, {"%ctaid.x", block_x}, {"%ctaid.y", block_y}, {"%ctaid.z", block_z}};
};

void blank_out_comments(std::string& text) {
  for (std::size_t at = text.find("//"); at != std::string::npos; at = text.find("//", at)) {
    while (at < text.size() && text[at] != '\n') text[at++] = ' ';
  }
}

}  // namespace

Module::Module(std::string text) : text_(std::move(text)) {
  blank_out_comments(text_);
  constexpr std::string_view entry = ".entry ";
  for (std::size_t at = text_.find(entry); at != std::string::npos; at = text_.find(entry, at)) {
    const std::size_t name = at + entry.size();
    at = text_.find('(', name);
    entries_[text_.substr(name, at - name)] = at + 1;
  }
}

std::vector<std::string> Module::kernel_names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& entry : entries_) names.push_back(entry.first);
  return names;
}

const Program& Module::kernel(const std::string& name) {
  if (parsed_.count(name) != 0) return parsed_.at(name);
  const std::string_view text = std::string_view(text_).substr(entries_.at(name));
  const std::size_t begin = text.find('{');
  std::size_t end = begin + 1;
  for (int depth = 1; depth != 0; ++end)
    depth += text.at(end) == '{' ? 1 : text[end] == '}' ? -1 : 0;
  Program program = Parser().parse(text.substr(0, text.find(')')), text.substr(begin, end - begin));
  return parsed_[name] = std::move(program);
}

}  // namespace restride::test::ptx
