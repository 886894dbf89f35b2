#include "output/html/page.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "bmi/output.hpp"
#include "output/html/style.hpp"
#include "output/text/unicode.hpp"
#include "syntax/tree.hpp"

namespace bmi::output::html {
namespace {

// Of a listing. A model can hold its data.
constexpr std::size_t most_lines = 400;
constexpr std::size_t longest_line = 300;

Html verdict_box(const Verdict& verdict) {
  constexpr std::array tones{"good", "caution", "alarm"};
  return tag(format(R"(div class="verdict {}")", tones[static_cast<std::size_t>(verdict.tone)]),
             tag("strong", verdict.headline) + (verdict.detail.empty() ? Html() : tag("p", verdict.detail)) +
                 list(verdict.warnings));
}

Html fact_list(std::span<const Fact> facts) {
  Html entries;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) entries += tag("dt", name) + tag("dd", value);
  }
  return tag("dl", entries);
}

Html footer(std::span<const Input> inputs) {
  std::vector<std::string> files;
  for (const auto& [name, hash] : inputs) files.push_back(format("{} (hash {})", file_name(name), hash));
  return tag("footer", format("Made by bmi {}{}{}.", version(), files.empty() ? "" : " from ", join(files)));
}

Html listed_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::array<std::string, 2> parts;  // The code, and then its comment.
  bool is_comment = false;
  bool is_quoted = false;
  for (std::size_t count = 0; !line.empty() && count < longest_line; ++count) {
    const auto [code, bytes] = take_character(line);
    is_quoted = is_quoted != (code == '"');
    is_comment = is_comment || (code == '#' && !is_quoted);
    parts[is_comment ? 1 : 0] += code == '\t' ? "    " : bytes;
  }
  if (!line.empty()) parts[1] += " …";
  return Html(parts[0]) + (parts[1].empty() ? Html() : tag("i", parts[1])) + Html::raw("\n");
}

}  // namespace

void Verdict::weigh(bool trusted, std::span<const std::string> doubts) {
  for (const std::string& doubt : doubts) {
    if (std::ranges::find(warnings, doubt) == warnings.end()) warnings.push_back(doubt);
  }
  if (!warnings.empty()) tone = std::max(tone, Tone::caution);
  if (trusted) return;
  tone = Tone::alarm;
  headline = "Do not trust this result";
  detail.clear();
}

std::string document(const Page& page) {
  const Html head = Html::raw(R"(<meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
)") + tag("title", page.title) +
                    tag("style", Html::raw(format("{}{}", style_sheet, page_style_sheet)));
  const Html header = tag("header", tag("h1", page.title) + caption(page.subtitle) +
                                        verdict_box(page.verdict) + fact_list(page.facts));
  const Html body = header + page.body + section("Notes", list(page.notes)) + footer(page.inputs);
  return "<!DOCTYPE html>\n" +
         tag(R"(html lang="en")", tag("head", head) + tag(R"(body class="bmi")", body)).markup() + "\n";
}

std::string fragment(const Html& content) {
  if (content.empty()) return {};
  return tag(R"(div class="bmi")", tag("style", Html::raw(std::string(style_sheet))) + content).markup() +
         "\n";
}

std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string name_of(const Model& model) { return file_name(model.program().source->name); }

Html listing(const Model& model) {
  std::string_view rest = model.program().source->text;
  Html lines;
  for (std::size_t count = 0; !rest.empty() && count < most_lines; ++count) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines += listed_line(line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  if (!rest.empty()) lines += tag("i", "… the rest is left out");
  return tag("pre", lines);
}

}  // namespace bmi::output::html
