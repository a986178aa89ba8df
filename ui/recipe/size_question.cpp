#include "ui/recipe/size_question.hpp"

#include <QAction>

#include "core/engine/binding.hpp"
#include "core/stages/find_cells.hpp"
#include "ui/common/icons.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr QSize sizePictureSize(300, 200);

/// Up to the first cells that follow from the stage, without the corrections, which would be the same at both sizes.
Recipe recipeToJudgeSize(Recipe recipe, int stage) {
  recipe.markup.edits.clear();
  recipe.measure.clear();
  while (stage + 1 < std::ssize(recipe.stages) && kindOf(recipe, stage) != Kind::Labels) ++stage;
  return recipe.upTo(stage + 1);
}

/// A few cells of the larger size, around the one nearest to the middle, since the middle itself may be empty.
Camera cameraOnCells(const Picture& picture, double diameter) {
  constexpr double cellsHigh = 3;
  const Framing& framing = picture.framing;
  const Point extent = Point{1.0 * framing.size.width, 1.0 * framing.size.height} * framing.step;
  const double zoom = std::max({sizePictureSize.width() / extent.x, sizePictureSize.height() / extent.y,
                                sizePictureSize.height() / (cellsHigh * diameter)});
  Point centre = framing.corner + extent * 0.5;
  centre.z = picture.cursor.z;
  if (picture.result && picture.result->cells && !picture.result->cells->empty())
    centre = std::ranges::min(*picture.result->cells, {}, [&](const CellMark& cell) {
               return (cell.centre - centre).length();
             }).centre;
  const Point half = Point{1.0 * sizePictureSize.width(), 1.0 * sizePictureSize.height()} * (0.5 / zoom);
  const Point first = framing.corner + half;
  const Point last = framing.corner + extent - half;
  return {zoom, greater(first.x, lesser(centre.x, last.x)), greater(first.y, lesser(centre.y, last.y))};
}

}  // namespace

SizeQuestion::SizeQuestion(QWidget& window, Document& document, LivePreview& preview, MovieView& view)
    : QDialog(&window), document_(document), preview_(preview), view_(view) {
  setWindowTitle(tr("The cells' size"));
  for (std::size_t index = 0; QToolButton * choice : choices_) {
    named(choice, index == 0 ? tr("The size in use") : tr("The other size"));
    choice->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    choice->setIconSize(sizePictureSize);
    choice->setFocusPolicy(Qt::TabFocus);
    connect(choice, &QToolButton::clicked, this, [this, own = index++] { answer(own); });
  }
  QLabel* words = wrappedLabel(tr("Click the picture that outlines your cells."));
  QLabel* failure = wrappedLabel({}, Tone::Error);
  failure->hide();
  connect(&task_, &Task::statusChanged, this, [failure](const QString& text) { showText(failure, text); });
  setLayout(column({words, row({choices_[0], choices_[1]}), failure}, {.margins = usualMargins}));

  const auto startOver = [this] {
    task_.cancel();
    askedFrame_.reset();
    refresh();
  };
  connect(&document, &Document::recipeChanged, this, startOver);
  connect(&document, &Document::movieChanged, this, [this, startOver] {
    doubt_.reset();
    hide();
    emit doubtChanged(false);
    startOver();
  });
  connect(&preview, &LivePreview::ticked, this, [this] {
    refresh();
    drawIfDue();
  });
}

std::optional<SizeQuestion::Doubt> SizeQuestion::findDoubt() const {
  const auto problem = findProblem(document_.recipe());
  for (int index = 0; const Stage& stage : document_.recipe().stages) {
    if (problem && problem->stage == index++) break;
    if (!stage.enabled || stage.type->role != Role::SetsCellSize || !stage.arguments.is("diameter", "auto")) continue;
    const auto bound = preview_.notes().boundStage(stage.id);
    if (!bound || bound->type != stage.type || !bound->findings.values.contains(stages::rivalFinding)) continue;
    const Parameter& parameter = *stage.type->parameter("diameter");
    const double rival = clamped(bound->findings.values.at(stages::rivalFinding), parameter.least, parameter.most);
    Doubt doubt{stage.id, {bound->arguments.numberOr("diameter", rival), rival}};
    if (doubt.diameters[0] != rival) return doubt;
  }
  return {};
}

void SizeQuestion::refresh() {
  const auto doubt = findDoubt();
  if (std::exchange(doubt_, doubt) == doubt) return;
  if (!doubt) hide();
  emit doubtChanged(doubt.has_value());
  task_.cancel();
  askedFrame_ = drawnFrame_ = std::nullopt;
  if (!doubt) return;
  QPixmap blank(sizePictureSize);
  blank.fill(theme::dark.canvas);
  for (QToolButton* choice : choices_) choice->setIcon(blank);
  choices_[0]->setText(tr("%1 px, in use").arg(shortNumber(doubt->diameters[0])));
  choices_[1]->setText(tr("%1 px").arg(shortNumber(doubt->diameters[1])));
}

void SizeQuestion::drawIfDue() {
  // The pictures wait until the frame stands still and the view has what it needs.
  const int frame = document_.frame();
  const bool still = std::exchange(lastTickFrame_, frame) == frame;
  const Picture* shown = preview_.picture();
  if (!doubt_ || !isVisible() || askedFrame_ == frame || !still || preview_.playing() || preview_.quiet() ||
      preview_.outdated() || shown == nullptr || !shown->complete || shown->missing || shown->bad)
    return;
  askedFrame_ = frame;
  const int stage = document_.recipe().indexOf(doubt_->stageId).value();
  const auto work = [this, spec = PictureSpec{.frame = frame, .cursor = document_.cursor()}, stage,
                     rival = doubt_->diameters[1]](const Task::Run& run, Lane& lane, const Snapshot& now) {
    Recipe recipe = recipeToJudgeSize(now.recipe, stage);
    const auto outlined = [&] {
      return makePicture(lane, bindRecipe(lane, now.source, recipe, Passes::UseFinished), spec).picture;
    };
    std::vector pictures{outlined()};
    recipe.stages[stage].set("diameter", rival);
    pictures.push_back(outlined());
    run.deliver([this, pictures] { showPictures(pictures); });
  };
  task_.restart(Task::onLane(preview_.snapshot(), work, {.priority = Priority::Background, .optional = true}));
}

void SizeQuestion::showPictures(const std::vector<Picture>& pictures) {
  const auto bound = doubt_ ? preview_.notes().boundStage(doubt_->stageId) : nullptr;
  if (!bound) return;
  const std::size_t larger = doubt_->diameters[1] > doubt_->diameters[0] ? 1 : 0;
  const double ratio = devicePixelRatioF();
  Camera camera = cameraOnCells(pictures[larger], doubt_->diameters.at(larger) * bound->framing.step);
  camera.zoom *= ratio;
  Looks looks;
  looks.settings.scaleBar = looks.settings.timeStamp = false;
  for (std::size_t index = 0; QToolButton * choice : choices_)
    choice->setIcon(
        QPixmap::fromImage(view_.renderImage(pictures[index++], looks, {sizePictureSize * ratio, camera, ratio}, {})));
  drawnFrame_ = pictures.front().frame;
}

void SizeQuestion::answer(std::size_t choice) {
  if (!doubt_) return;
  document_.edit([doubt = *doubt_, choice](Recipe& recipe) {
    recipe.stages.at(recipe.indexOf(doubt.stageId).value()).set("diameter", doubt.diameters.at(choice));
  });
}

}  // namespace cellreel::ui
