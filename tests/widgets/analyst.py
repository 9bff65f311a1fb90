"""Clicks through a workbench's page without a browser, as its script would."""

from bs4 import BeautifulSoup


class Analyst:
    def __init__(self, view):
        self.view = view
        self.send(None)

    def answer(self, token, fields):
        if token:
            self.view.act(token, fields)
        return self.view.html()

    def send(self, token, fields=None):
        self.page = BeautifulSoup(self.answer(token, fields or {}), "html.parser")
        assert "The workbench failed" not in self.status
        waiting = self.page.select_one("[data-then]")
        return self.send(waiting["data-then"]) if waiting else self

    def find(self, label, within=None):
        """The control with this label, or else the first whose label starts so."""
        scope = self.page.select_one(within) if isinstance(within, str) else within or self.page
        named = [
            (each.get("aria-label") or each.get_text(" ", strip=True), each)
            for each in scope.select("[data-do]:not([disabled])")
        ]
        found = [each for name, each in named if name == label]
        found += [each for name, each in named if name.startswith(label)]
        assert found, f"no {label!r} among {[name for name, _ in named]}"
        return found[0]

    def press(self, label, within=None, /, **typed):
        return self.click(self.find(label, within), **typed)

    def click(self, control, /, **typed):
        return self.send(control["data-do"], _fields(control.find_parent("form"), typed))

    def tab(self, label):
        return self.press(label, ".wb-tabs")

    def type(self, **typed):
        """Type into the live form that has these fields."""
        form = self.page.select_one(f'form[data-live]:has([name="{next(iter(typed))}"])')
        return self.send(form["data-live"], _fields(form, typed))

    def select(self, *keys):
        for key in keys:
            lines = self.page.select(".wb-facet tbody tr")
            [line] = [each for each in lines if each.select_one(".dq-cell, .dq-none").text == key]
            self.send(line["data-do"])
        return self

    def edit(self, row, column, value, button="This row"):
        grid = self.page.select_one("[data-edit]")
        place = grid.select("tbody tr")[row]["data-row"]
        names = self.texts(".wb-grid thead th")[1:]
        self.send(grid["data-edit"], {"row": [place], "column": [str(names.index(column))]})
        return self.press(button, value=value)

    def texts(self, selector):
        return [" ".join(each.text.split()) for each in self.page.select(selector)]

    def column(self, name):
        place = self.texts(".wb-grid thead th").index(name) + 1
        return self.texts(f".wb-grid tbody tr > :nth-child({place})")

    @property
    def status(self):
        return self.texts("[role=status]")[0]


def _fields(form, typed):
    fields = {}
    for each in form.select("[name]") if form else ():
        if each.name == "select":
            value = (each.select_one("[selected]") or each.option)["value"]
        elif each.name == "textarea":
            value = each.text.removeprefix("\n")
        elif each.get("type") == "checkbox" and not each.has_attr("checked"):
            continue
        else:
            value = each.get("value", "on" if each.get("type") == "checkbox" else "")
        fields.setdefault(each["name"], []).append(value)
    return fields | {name: [new] if isinstance(new, str) else new for name, new in typed.items()}
