#include "ui/recipe/gallery.hpp"

#include "core/engine/recipe/recipe_file.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/recipe/question_form.hpp"

namespace cellreel::ui {
namespace {

constexpr QSize thumbnailSize(84, 60);

QIcon untinted(const QPixmap& pixmap) {
  QIcon icon(pixmap);
  icon.addPixmap(pixmap, QIcon::Selected);
  return icon;
}

/// The middle of a sparse field, or of a wound, may show nothing.
QImage busiestPart(const QImage& image, QSize size) {
  QRect best({}, size);
  int most = -1;
  for (int top = 0; top + size.height() <= image.height(); top += size.height() / 2)
    for (int left = 0; left + size.width() <= image.width(); left += size.width() / 2) {
      int contrast = 0;
      for (int y = top; y < top + size.height(); y += 2)
        for (int x = left + 2; x < left + size.width(); x += 2) {
          const int step = qGray(image.pixel(x, y)) - qGray(image.pixel(x - 2, y));
          contrast += step * step / 16;
        }
      if (contrast <= most) continue;
      most = contrast;
      best.moveTo(left, top);
    }
  return image.copy(best);
}

QIcon blank() {
  QPixmap pixmap(thumbnailSize);
  pixmap.fill(theme::dark.canvas);
  return untinted(pixmap);
}

}  // namespace

Gallery::Gallery(Document& document, LivePreview& preview, MovieView& view)
    : document_(document), preview_(preview), view_(view) {
  connect(&task_, &Task::failed, this, [this](const QString& message) {
    // The recipes fail and succeed in the order of their rows.
    if (drawn_ < list_->count()) list_->item(drawn_++)->setToolTip(plainTip(message));
  });
  list_->setVerticalScrollMode(QListView::ScrollPerPixel);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setIconSize(thumbnailSize);
  list_->setWordWrap(true);
  list_->setTextElideMode(Qt::ElideNone);
  list_->setSpacing(1);
  QAbstractButton* tune = textButton(tr("Tune the recipe"), [this] { emit tuneRequested(); });
  setLayout(column({{list_, 1}, help_, new QuestionForm(document), row({more_, tune})},
                   {.margins = {6, 6, 4, 6}, .spacing = 4}));

  const auto use = [this](QListWidgetItem* item) {
    // A second click must not undo what has been set since the first.
    if (const Recipe* wanted = listed_.at(list_->row(item)); wanted != listedRecipeFor(document_.recipe()))
      document_.useRecipe(withTuningOf(document_.recipe(), *wanted));
    emit chosen();
  };
  connect(list_, &QListWidget::itemClicked, this, use);
  connect(list_, &QListWidget::itemActivated, this, use);
  connect(&document, &Document::movieChanged, &task_, [this] {
    task_.cancel();
    drawnFor_ = {};
  });
  connect(&document, &Document::recipeChanged, this, &Gallery::showChoice);
  connect(&preview, &LivePreview::ticked, this, &Gallery::refreshIfDue);
  listRecipes();
}

void Gallery::listRecipes() {
  task_.cancel();
  drawnFor_ = {};
  listed_.clear();
  for (const Recipe& recipe : builtInRecipes())
    if (listedRecipeFor(recipe) == &recipe && (recipe.answer.order > 0 || more_->isChecked()))
      listed_.push_back(&recipe);
  std::ranges::stable_sort(
      listed_, {}, [](const Recipe* recipe) { return recipe->answer.order > 0 ? recipe->answer.order : INT_MAX; });
  list_->clear();
  for (const Recipe* recipe : listed_) {
    auto* item = new QListWidgetItem(
        blank(), qt(recipe->answer.order > 0 ? recipe->answer.question : recipe->answer.title), list_);
    item->setToolTip(plainTip(tr("%1 Scripts call it %2.").arg(qt(recipe->help), qt(recipe->name))));
  }
  showChoice();
}

void Gallery::showChoice() {
  const auto chosen = std::ranges::find(listed_, listedRecipeFor(document_.recipe()));
  list_->setCurrentRow(chosen != listed_.end() ? static_cast<int>(chosen - listed_.begin()) : -1);
  help_->setText(document_.recipe().help.empty()
                     ? tr("Click what you want to know. Each picture shows what is found in your frame.")
                     : qt(document_.recipe().help));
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
  if (wanted.first != drawnFor_.first) {
    // The bare frame stands in, but another recipe's outlines must not.
    const QIcon waiting = picture->overlays().empty() ? thumbnail(*picture) : blank();
    for (int index = 0; index < list_->count(); ++index) list_->item(index)->setIcon(waiting);
  }
  drawnFor_ = wanted;
  drawn_ = 0;
  task_.cancel();
  for (int index = 0; index < list_->count(); ++index) task_.queue([this, index] { return thumbnailOf(index); });
}

Task::Work Gallery::thumbnailOf(int index) {
  const Recipe& recipe = *listed_.at(index);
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
  list_->item(index)->setIcon(thumbnail(picture));
  ++drawn_;
}

QIcon Gallery::thumbnail(const Picture& picture) {
  constexpr double smallestZoom = 0.5;  // below this, cells cannot be judged
  const double ratio = devicePixelRatioF();
  const double filling = greater(static_cast<double>(thumbnailSize.width()) / picture.framing.size.width,
                                 static_cast<double>(thumbnailSize.height()) / picture.framing.size.height);
  Looks looks;
  looks.settings.scaleBar = looks.settings.timeStamp = false;
  const double zoom = greater(filling, smallestZoom);
  const QSize searched = (QSize(picture.framing.size.width, picture.framing.size.height) * zoom)
                             .boundedTo(5 * thumbnailSize)
                             .expandedTo(thumbnailSize);
  const Placement placement{
      searched * ratio, {ratio * zoom, picture.framing.size.width / 2.0, picture.framing.size.height / 2.0}, ratio};
  const QImage part = busiestPart(view_.renderImage(picture, looks, placement, {}), thumbnailSize * ratio);
  return untinted(QPixmap::fromImage(part));
}

}  // namespace cellreel::ui
