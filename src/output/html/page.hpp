#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/model.hpp"
#include "output/html/markup.hpp"

// What the reports of every command share.

namespace bmi::output::html {

/// What a reader should know first.
struct Verdict {
  enum class Tone { good, caution, alarm };
  Tone tone = Tone::good;
  std::string headline;
  std::string detail;
  std::vector<std::string> warnings;

  /// Any warnings temper it, and distrust overrules it.
  void weigh(bool trusted, std::span<const std::string> doubts);
};

struct Fact {
  std::string_view name;
  std::string value;  ///< The fact is left out if this is empty.
};

struct Page {
  std::string title;
  std::string subtitle;
  Verdict verdict;
  std::vector<Fact> facts;
  Html body;
  std::vector<std::string> notes;
  std::span<const Input> inputs;
};

/// A whole file, which may load nothing and run nothing.
std::string document(const Page& page);

/// Part of a report with its style, to go inside another page. Empty if `content` is.
std::string fragment(const Html& content);

/// Without its folders, which mean nothing to another reader.
std::string file_name(std::string_view path);
std::string name_of(const Model& model);

/// The model's text, or the start of a very long one.
Html listing(const Model& model);

}  // namespace bmi::output::html
