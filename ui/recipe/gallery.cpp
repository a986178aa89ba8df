#include "ui/recipe/gallery.hpp"

#include "core/engine/recipe/recipe_file.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr QSize thumbnailSize(130, 104);

QIcon untinted(const QPixmap& pixmap) {
  QIcon icon(pixmap);
  icon.addPixmap(pixmap, QIcon::Selected);
  return icon;
}

QIcon blank() {
  QPixmap pixmap(thumbnailSize);
  pixmap.fill(theme::dark.canvas);
  return untinted(pixmap);
}

}  // namespace

Gallery::Gallery(Document& document, LivePreview& preview, MovieView& view)
    : document_(document), preview_(preview), view_(view) {
  connect(&task_, &Task::failed, help_, &QLabel::setText);
  list_->setViewMode(QListView::IconMode);
  list_->setMovement(QListView::Static);
  list_->setResizeMode(QListView::Adjust);
  list_->setVerticalScrollMode(QListView::ScrollPerPixel);
  list_->setIconSize(thumbnailSize);
  list_->setGridSize(thumbnailSize + QSize(8, fontMetrics().height() + 16));
  for (const Recipe& recipe : builtInRecipes())
    (new QListWidgetItem(blank(), qt(recipe.name), list_))->setToolTip(plainTip(qt(recipe.help)));
  help_->setAlignment(Qt::AlignTop);
  help_->setMinimumHeight(4 * fontMetrics().lineSpacing());
  QAbstractButton* tune = textButton(tr("Tune the recipe"), [this] { emit tuneRequested(); });
  setLayout(column({{list_, 1}, help_, tune}, {.margins = {6, 6, 4, 6}}));

  const auto use = [this](QListWidgetItem* item) { document_.useRecipe(builtInRecipes().at(list_->row(item))); };
  connect(list_, &QListWidget::itemClicked, this, use);
  connect(list_, &QListWidget::itemActivated, this, use);
  connect(&document, &Document::movieChanged, &task_, [this] {
    task_.cancel();
    drawnFor_ = {};
  });
  connect(&document, &Document::recipeChanged, this, &Gallery::showChoice);
  connect(&preview, &LivePreview::ticked, this, &Gallery::refreshIfDue);
  showChoice();
}

void Gallery::showChoice() {
  const auto chosen = std::ranges::find(builtInRecipes(), document_.recipe().name, &Recipe::name);
  const bool builtIn = chosen != builtInRecipes().end();
  list_->setCurrentRow(builtIn ? static_cast<int>(chosen - builtInRecipes().begin()) : -1);
  help_->setText(
      builtIn
          ? qt(chosen->help)
          : tr("Each picture is a recipe's result on your frame. Click the one that finds your cells, then export."));
}

void Gallery::hideEvent(QHideEvent* /*event*/) {
  task_.cancel();
  if (drawn_ < list_->count()) drawnFor_ = {};
}

void Gallery::refreshIfDue() {
  // Thumbnails wait until the frame stands still and the view has what it needs.
  const bool still = std::exchange(lastTickFrame_, document_.frame()) == document_.frame();
  if (!still) task_.cancel();
  if (!still && drawn_ < list_->count()) drawnFor_ = {};
  const Picture* picture = preview_.picture();
  if (visibleRegion().isEmpty() || !still || preview_.playing() || picture == nullptr || !picture->complete) return;
  const Source source = document_.source();
  const std::pair wanted(source.identity(), document_.frame());
  if (wanted == drawnFor_) return;
  for (int index = 0; wanted.first != drawnFor_.first && index < list_->count(); ++index)
    list_->item(index)->setIcon(blank());
  drawnFor_ = wanted;
  drawn_ = 0;
  task_.cancel();
  for (int index = 0; index < list_->count(); ++index) task_.queue([this, index] { return thumbnailOf(index); });
}

Task::Work Gallery::thumbnailOf(int index) {
  const Recipe& recipe = builtInRecipes()[index];
  Source source = document_.source();
  const Point cursor{0, 0, source.z() >= 0 ? source.z() : document_.cursor().z};
  // A slice must stand for the volume, or so many recipes would take minutes.
  if (recipe.selection.z || source.isVolume())
    source = source.with({{}, recipe.selection.z.value_or(qRound(cursor.z))});
  const auto work = [this, index, spec = PictureSpec{.frame = document_.frame(), .cursor = cursor}](
                        const Task::Run& run, Lane& lane, const Snapshot& now) {
    const Plan plan = bindRecipe(lane, now.source, now.recipe, Passes::UseFinished);
    run.deliver([this, index, picture = makePicture(lane, plan, spec).picture] { showThumbnail(index, picture); });
  };
  return Task::onLane({preview_.engines(), preview_.backend(), source, recipe}, work,
                      {.priority = Priority::Background, .optional = true});
}

void Gallery::showThumbnail(int index, const Picture& picture) {
  constexpr double smallestZoom = 0.5;  // below this, cells cannot be judged
  const double ratio = devicePixelRatioF();
  const double filling = greater(static_cast<double>(thumbnailSize.width()) / picture.framing.size.width,
                                 static_cast<double>(thumbnailSize.height()) / picture.framing.size.height);
  Looks looks;
  looks.settings.scaleBar = looks.settings.timeStamp = false;
  const Placement placement{
      thumbnailSize * ratio,
      {ratio * greater(filling, smallestZoom), picture.framing.size.width / 2.0, picture.framing.size.height / 2.0},
      ratio};
  list_->item(index)->setIcon(untinted(QPixmap::fromImage(view_.renderImage(picture, looks, placement, {}))));
  ++drawn_;
}

}  // namespace cellreel::ui
