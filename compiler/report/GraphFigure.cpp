#include "compiler/report/GraphLayout.h"
#include "compiler/report/Html.h"
#include "compiler/report/Outline.h"
#include "compiler/report/Sections.h"

namespace lacewing::report {
namespace {

constexpr std::size_t kMostNodes = 80;
/// Of the style sheet's monospaced type, in nodes and in the labels of plates.
constexpr double kNameAdvance = 7.9;
constexpr double kSmallAdvance = 6.7;

std::string headingOf(const Outline::Variable &variable) {
  const std::string target = ast::print(variable.relations[0].target);
  const bool piecemeal = variable.relations[0].loops.empty() && variable.relations.size() > 1 &&
                         target != variable.name;
  return !piecemeal && target.size() <= variable.name.size() + 12 ? target : variable.name + "[…]";
}

std::string lawOf(const Outline::Variable &variable) {
  const ir::Relation &relation = variable.relations[0];
  return relation.stochastic ? "~ " + relation.value.name : "";
}

std::string rectangle(const GraphLayout::Rectangle &place, double radius) {
  return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' rx='{}'/>",
                     place.x.low, place.y.low, place.x.width(), place.y.width(), radius);
}

std::string textAt(Point point, std::string_view style, std::string_view text) {
  return fmt::format("<text class='{}' x='{:.1f}' y='{:.1f}'>{}</text>", style, point.x, point.y,
                     escaped(text));
}

std::string drawNode(const Outline::Variable &variable, bool recursive,
                     const GraphLayout::Rectangle &place) {
  std::string relations;
  for (const ir::Relation &relation : variable.relations)
    relations += fmt::format("{}\n", relation.range.text());
  const std::string law = lawOf(variable);
  const auto [x, y] = place.centre();
  std::string svg = rectangle(place, law.empty() ? 3 : 14) +
                    textAt({x, y + (law.empty() ? 4 : -2)}, "heading", headingOf(variable)) +
                    textAt({x, y + 12}, "law", law);
  if (recursive)
    svg += fmt::format("<path class='edge' d='M{:.1f} {:.1f}c16 -8 16 22 1 14'/>", place.x.high,
                       y - 7);
  return fmt::format("<g class='{}'><title>{}</title>{}</g>\n",
                     variable.observed ? "observed"
                     : law.empty()     ? "computed"
                                       : "unknown",
                     escaped(relations), svg);
}

} // namespace

std::string graphFigure(const Study &study) {
  const Outline outline(study);
  const std::vector<Outline::Variable> &variables = outline.variables;
  if (variables.empty() || variables.size() > kMostNodes)
    return paragraph(fmt::format("A graph of {} variables is not drawn.", variables.size()), "gap");

  GraphLayout graph;
  // Loops with the same heading in the same plate are one plate.
  std::map<std::pair<std::size_t, std::string>, std::size_t> plates;
  std::vector<std::size_t> nodes;
  for (const Outline::Variable &variable : variables) {
    std::size_t plate = 0;
    for (const ast::Loop *loop : variable.relations[0].loops) {
      if (loop->counter.empty())
        continue;
      const std::string label = loop->counter + " in " + ast::print(loop->values);
      const auto [found, isNew] = plates.try_emplace({plate, label});
      if (isNew)
        found->second = graph.add(plate, 16 + kSmallAdvance * label.size());
      plate = found->second;
    }
    nodes.push_back(graph.add(plate, 24 + std::max(kNameAdvance * headingOf(variable).size(),
                                                   kSmallAdvance * lawOf(variable).size())));
  }
  for (std::size_t child = 0; child < variables.size(); ++child)
    for (const std::size_t parent : variables[child].parents)
      if (parent != child)
        graph.edges.push_back({nodes[parent], nodes[child]});
  graph.arrange();

  std::string svg = "<marker id='arrow' viewBox='0 0 8 8' refX='7' refY='4' markerWidth='7' "
                    "markerHeight='7' orient='auto'><path d='M0 0L8 4L0 8z'/></marker>\n";
  for (const auto &[heading, plate] : plates)
    svg += "<g class='plate'>" + rectangle(graph.items[plate].place, 6) + "</g>\n";
  for (const GraphLayout::Edge &edge : graph.edges) {
    const auto [start, control, end] = graph.routeOf(edge);
    svg += fmt::format("<path class='edge' d='M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}'/>\n",
                       start.x, start.y, control.x, control.y, end.x, end.y);
  }
  for (const auto &[heading, plate] : plates) {
    const GraphLayout::Rectangle &place = graph.items[plate].place;
    svg += textAt({place.x.high - 8, place.y.high - 7}, "loop", heading.second);
  }
  for (std::size_t k = 0; k < variables.size(); ++k)
    svg += drawNode(variables[k], variables[k].parents.contains(k), graph.items[nodes[k]].place);
  const auto [x, y] = graph.items[0].place;
  return block("graph scroll",
               fmt::format("<svg role='img' aria-label='The graph of the model' viewBox='{0:.0f} "
                           "{1:.0f} {2:.0f} {3:.0f}' style='--width:{2:.0f}px'>{4}</svg>",
                           x.low - 6, y.low, x.width() + 12, y.width(), svg)) +
         paragraph("Rounded nodes are random, and filled ones have data. Square ones are computed. "
                   "A box around nodes is a loop. Data that no relation defines are left out.");
}

} // namespace lacewing::report
