#include "ui/recipe/model_picker.hpp"

#include <QAbstractItemView>
#include <QInputDialog>
#include <QStyledItemDelegate>

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {
namespace {

constexpr QSize listedPictureSize(modelPictureSize.width * 2 / 3, modelPictureSize.height * 2 / 3);

QPixmap pixmapOfModel(const ListedModel* model) {
  if (model == nullptr || !model->card.picture) return {};
  const Frame& picture = model->card.picture;
  QImage image(picture.width(), picture.height(), QImage::Format_RGB32);
  for (int y = 0; y < picture.height(); ++y)
    for (int x = 0; x < picture.width(); ++x) {
      const u8 grey = picture.view<u8>()(x, y);
      image.setPixel(x, y, grey == modelPictureOutline ? theme::dark.warning.rgb() : qRgb(grey, grey, grey));
    }
  return QPixmap::fromImage(image);
}

bool isBuiltInModel(const std::string& name) {
  return std::ranges::count(builtInModelNames(), name) > 0;
}

/// The user's own, and the chosen one if it lies elsewhere.
std::vector<ListedModel> modelsToOffer(const std::string& chosen) {
  std::vector<ListedModel> models = taughtModels();
  const auto own = isBuiltInModel(chosen) ? std::nullopt : listedModel(chosen);
  if (!own) return models;
  // A project's copy stands in for the model that it was made from.
  const auto same = std::ranges::find_if(models, [&](const ListedModel& model) {
    return model.file.filename() == own->file.filename() && model.card.name == own->card.name;
  });
  if (same == models.end())
    models.insert(models.begin(), *own);
  else
    *same = *own;
  return models;
}

}  // namespace

ModelPicker::ModelPicker(const QString& name, QWidget* browse, std::function<void(const std::string&)> choose)
    : choose_(std::move(choose)), choices_(narrowChoice(name)) {
  // The style's own delegate would draw the pictures as small as the closed list does.
  choices_->setItemDelegate(new QStyledItemDelegate(choices_));
  choices_->view()->setIconSize(listedPictureSize);
  choices_->setMaxVisibleItems(10);
  picture_->setToolTip(tr("Some of the cells that this model learned from."));
  setLayout(column({row({{choices_, 1}, browse}), row({picture_, nullptr}), row({rename_, nullptr}), complaint_},
                   {.spacing = 3}));
  complaint_->hide();
  connect(choices_, &QComboBox::activated, this,
          [this](int index) { choose_(choices_->itemData(index).toString().toStdString()); });
  for (const Task* task : {&lister_, &renamer_})
    connect(task, &Task::failed, this, [this](const QString& message) { showText(complaint_, message); });
}

void ModelPicker::refresh(const std::string& chosen, const std::string& identity) {
  const bool another = std::exchange(chosen_, chosen) != chosen;
  if (another) {
    showText(complaint_, {});
    offer();
  }
  if (std::exchange(identity_, identity) != identity || another) list();
}

void ModelPicker::showEvent(QShowEvent* /*event*/) {
  // Another window may have taught one.
  list();
}

void ModelPicker::list() {
  lister_.restart([this, chosen = chosen_](const Task::Run& run) {
    run.deliver([this, models = modelsToOffer(chosen)] {
      models_ = models;
      offer();
    });
  });
}

const ListedModel* ModelPicker::chosenModel() const {
  const auto found = std::ranges::find(models_, Path(chosen_), &ListedModel::file);
  return found != models_.end() ? &*found : nullptr;
}

void ModelPicker::offer() {
  choices_->clear();
  for (const std::string& name : builtInModelNames()) choices_->addItem(qt(name), qt(name));
  const auto add = [&](const Path& file, const std::string& name, const QPixmap& picture) {
    const QString title = qt(name.empty() ? file.filename().string() : name);
    // Earlier versions gave all taught models one name.
    QString text = title;
    for (int number = 2; choices_->findText(text) >= 0; ++number) text = title + QString(" (%1)").arg(number);
    QIcon icon(picture);
    icon.addPixmap(picture, QIcon::Selected);
    choices_->addItem(icon, text, qt(file.string()));
    choices_->setItemData(choices_->count() - 1, plainTip(qt(file.string())), Qt::ToolTipRole);
  };
  for (const ListedModel& model : models_) add(model.file, model.card.name, pixmapOfModel(&model));
  if (choices_->findData(qt(chosen_)) < 0) add(chosen_, {}, {});
  choices_->setCurrentIndex(choices_->findData(qt(chosen_)));
  choices_->view()->setMinimumWidth(lesser(choices_->view()->sizeHintForColumn(0) + 24, 480));

  const QPixmap picture = pixmapOfModel(chosenModel());
  picture_->setPixmap(picture);
  picture_->setVisible(!picture.isNull());
  rename_->setVisible(chosenModel() != nullptr);
}

void ModelPicker::askForName() {
  if (chosenModel() == nullptr) return;
  auto* dialog = new QInputDialog(window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Rename the model"));
  dialog->setLabelText(tr("A name that tells which cells this model is for:"));
  dialog->setTextValue(qt(chosenModel()->card.name));
  connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& name) { rename(name.toStdString()); });
  dialog->open();
}

void ModelPicker::rename(const std::string& name) {
  showText(complaint_, {});
  renamer_.runLatest([this, name, file = chosen_](const Task::Run& run) {
    run.deliver([this, file, renamed = renameModel(file, name).string()] {
      if (chosen_ == file) choose_(renamed);
      list();
    });
  });
}

}  // namespace cellreel::ui
