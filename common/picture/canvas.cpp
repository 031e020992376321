#include "picture/canvas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace ladder::picture {
namespace {

constexpr const char* kBlue = "#0b5cad";
constexpr const char* kAmber = "#b35c00";
constexpr const char* kPurple = "#7b2fbe";

std::string xml_text(std::string_view text) {
  // Through JSON and back, which mends whatever is not UTF-8.
  const std::string valid = nlohmann::json::parse(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  const std::string escaped = replace_all(one_line(valid, ' '), "&", "&amp;");
  return replace_all(replace_all(escaped, "<", "&lt;"), ">", "&gt;");
}

}  // namespace

void Canvas::text(Point at, std::string_view text, const Font& font) {
  front_ += fmt::format(
      R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" fill="{}" text-anchor="{}"{}{}>{}</text>)"
      "\n",
      at.x, at.y + font.size * 0.35, font.size, font.colour, font.anchor,
      font.bold ? R"( font-weight="bold")" : "",
      font.code ? R"( font-family="DejaVu Sans Mono,Menlo,Consolas,monospace")" : "",
      xml_text(text));
}

void Canvas::plate(Point at, std::string_view label, const Font& font) {
  front_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="18" fill="#fff"/>)"
                        "\n",
                        at.x - 2, at.y - 9, 0.61 * font.size * label.size() + 4);
  text(at, label, font);
}

void Canvas::thread(Point at, double pitch, bool active) {
  const double radius = std::min(pitch * 0.42, 7.0);
  shapes_ +=
      active ? fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}"/>)", at.x, at.y,
                           radius, kInk)
             : fmt::format(
                   R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="#fff" stroke="#8c959f"/>)",
                   at.x, at.y, radius * 0.6);
  shapes_ += '\n';
}

void Canvas::word(Point at, double pitch, bool shared, bool touched) {
  const char* fill = !touched ? "#fff" : shared ? "#9cc9f5" : "#c9ced4";
  shapes_ += fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="16" fill="{}" stroke="{}" stroke-width="{}"/>)"
      "\n",
      at.x - pitch / 2, at.y - 8, pitch, fill, shared ? kBlue : kFaintInk, pitch < 6 ? 0.4 : 1);
}

void Canvas::link(Point from, Point to, const std::set<Mark>& marks, bool atomic) {
  const bool faulty = !marks.empty() && *marks.begin() < Mark::kBankConflict;
  const bool remote = marks.contains(Mark::kRemote);
  links_ +=
      fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"{}/>)"
                  "\n",
                  from.x, from.y, to.x, to.y,
                  faulty   ? kAlarmInk
                  : remote ? kPurple
                  : atomic ? kInk
                           : "#5b87b5",
                  remote             ? 3.5
                  : faulty || atomic ? 1.5
                                     : 1.1,
                  remote ? R"( stroke-dasharray="9 5")" : "");
}

void Canvas::mark(Point at, double pitch, Mark mark) {
  const double r = std::clamp(pitch * 0.45, 4.0, 8.0);
  const Font sign{.size = static_cast<int>(std::clamp(pitch * 1.3, 13.0, 19.0)),
                  .colour = kAlarmInk,
                  .anchor = "middle",
                  .bold = true};
  switch (mark) {
    case Mark::kRace:
      front_ += fmt::format(
          R"(<path d="M{0:.1f} {1:.1f}l{2:.1f} {2:.1f}m0 -{2:.1f}l-{2:.1f} {2:.1f}" stroke="{3}" stroke-width="2.6"/>)"
          "\n",
          at.x - r, at.y - r, 2 * r, kAlarmInk);
      break;
    case Mark::kBankConflict:
      front_ += fmt::format(R"(<path d="M{:.1f} {:.1f}l{:.1f} 13h-{:.1f}z" fill="{}"/>)"
                            "\n",
                            at.x, at.y - 6.5, r, 2 * r, kAmber);
      break;
    case Mark::kAbsent:
      front_ += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="#fff" stroke="{}" stroke-width="2.6"/>)"
          "\n",
          at.x, at.y, r, kAlarmInk);
      break;
    case Mark::kUnwritten:
      return text(at, "?", sign);
    case Mark::kOutside:
      return text(at, "!", sign);
    case Mark::kRemote:  // Shown by its link.
      break;
  }
}

void Canvas::barrier(double left, double right, double y, bool whole_block) {
  back_ += fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="24" rx="4" fill="{}" stroke="#1a7f37" stroke-width="{}"{}/>)"
      "\n",
      left, y - 12, right - left, whole_block ? "#d7f0dc" : "none", whole_block ? 2 : 1.5,
      whole_block ? "" : R"( stroke-dasharray="4 4")");
}

std::string Canvas::document(int width, int height, std::string_view title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" )"
      R"(font-family="DejaVu Sans,Helvetica,Arial,sans-serif">)"
      "\n<title>{2}</title>\n"
      R"(<rect width="{0}" height="{1}" rx="10" fill="#fff"/>)"
      "\n{3}{4}{5}{6}</svg>\n",
      width, height, xml_text(title), back_, links_, shapes_, front_);
}

}  // namespace ladder::picture
