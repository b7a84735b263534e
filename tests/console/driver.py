"""One browser tab, with shorthands for what a person does in the console."""

from playwright.sync_api import expect

PATIENCE_MS = 30_000
_REPORT_VIOLATIONS = (
    "addEventListener('securitypolicyviolation', e => console.error('Policy: ' + e.violatedDirective))"
)
_PICTURE = "document.querySelector('.canvas')._cyreg.cy"


class Console:
    def __init__(self, page):
        self.page = page
        self.faults = []
        self.urls = []
        # Chromium logs every refused request, so a test that provokes one says so.
        self.expects_failed_requests = False
        self._origin = None
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(_REPORT_VIOLATIONS)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note_message)
        page.on("request", self._note_request)

    def _note_message(self, message):
        excused = self.expects_failed_requests and message.text.startswith("Failed to load resource")
        if message.type in ("error", "warning") and not excused:
            self.faults.append(message.text)

    def _note_request(self, request):
        self.urls.append(request.url)
        # The date field's own icon is a data: URL.
        if not request.url.startswith((f"{self._origin}/", "data:")):
            self.faults.append(f"A request to another origin: {request.url}")

    def visit(self, service, path="/"):
        self._origin = service.url
        self.page.goto(service.url + path)

    def sign_in(self, key):
        self.page.get_by_label("API key or token").fill(key)
        self.press("Enter")

    def go_to(self, memory, view):
        self.visit(memory.service, f"/console/#/{memory.group_id}/{view}")

    def open(self, memory, view="review"):
        self.go_to(memory, view)
        self.sign_in(memory.http.headers["authorization"].removeprefix("Bearer "))
        expect(self.page.locator(".sidebar")).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def card(self, text):
        """The fact's row in the view's own list, and not among the conflicts that lead the queue."""
        statement = self.page.locator(".statement", has_text=text)
        return self.page.locator(".fact:not(.leading .conflict *)", has=statement)

    def open_fact(self, text):
        self.card(text).locator(".statement").click()
        expect(self.panel.locator(".headline")).to_have_text(text)

    def combobox(self, name):
        return self.page.get_by_role("combobox", name=name, exact=True)

    def hold(self, url):
        """Keep the next such request from the service, and return a function that lets it go on."""
        held = []
        self.page.route(url, lambda route: held.append(route), times=1)

        def release():
            while not held:
                self.page.wait_for_timeout(10)
            held[0].continue_()

        return release

    def confirm(self, verb, reason=None):
        if reason:
            self.dialog.get_by_label("Reason").fill(reason)
        self.button(verb, self.dialog).click()
        expect(self.dialog).to_have_count(0)

    def shows(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def drawn(self, selector):
        """The labels of what is visible on the canvas."""
        script = f"s => {_PICTURE}.elements(s).filter(e => e.visible()).map(e => e.data('label'))"
        return sorted(self.page.evaluate(script, selector))

    def click_drawn(self, label):
        """With the mouse, on a spot of the entity or line that the random layout has left uncovered."""
        script = f"""label => {{
            const drawn = {_PICTURE}.elements().filter(e => e.data('label') === label)[0];
            const cy = drawn.cy(), box = drawn.boundingBox(), spots = [];
            const middle = drawn.isNode() ? drawn.position() : drawn.midpoint();
            for (let x = box.x1; x < box.x2; x += 3)
                for (let y = box.y1; y < box.y2; y += 3) spots.push([x, y]);
            const away = ([x, y]) => Math.hypot(x - middle.x, y - middle.y);
            const hits = (x, y) => drawn.same(cy.renderer().findNearestElement(x, y, true, false) ?? []);
            const clear = ([x, y]) => [-2, 2].every(dx => [-2, 2].every(dy => hits(x + dx, y + dy)));
            const [x, y] = spots.sort((a, b) => away(a) - away(b)).find(clear);
            return {{x: x * cy.zoom() + cy.pan().x, y: y * cy.zoom() + cy.pan().y}};
        }}"""
        self.page.locator(".canvas").click(position=self.page.evaluate(script, label))

    def zoom(self):
        return self.page.evaluate(f"{_PICTURE}.zoom()")

    def await_canvas_width(self):
        """Cytoscape hears of a new size a moment after the page has it."""
        self.page.locator(".canvas").evaluate(
            """async canvas => {
                while (Math.abs(canvas.firstChild.clientWidth - canvas.clientWidth) > 1)
                    await new Promise(requestAnimationFrame);
            }"""
        )

    def drawn_style(self, selector, name):
        return self.page.evaluate(f"([s, name]) => {_PICTURE}.elements(s).style(name)", [selector, name])

    @property
    def statements(self):
        return self.page.locator("main .statement:not(.leading .conflict *)")

    @property
    def toast(self):
        return self.page.locator(".toast")

    @property
    def bulk(self):
        return self.page.get_by_role("group", name="Selected facts")

    @property
    def total(self):
        return self.page.locator(".total")

    @property
    def panel(self):
        return self.page.get_by_role("complementary", name="Fact")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")
