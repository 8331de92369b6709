"""The forecast beside the cards. It is worked in one of the Lab's processes, so it never holds up a tap."""

from dwindle.analysis.chain import Progress
from dwindle.analysis.forecast import forecast
from dwindle.campaign.views import open_supplies
from dwindle.report.design import forecast_sections
from dwindle.web.lab.question import Question, Reply
from dwindle.web.pages import TEMPLATES


def answer(question: Question, progress: Progress) -> Reply:
    world = question.campaign.world()
    known = open_supplies(world, players=question["role"] != "gm")
    party = [(world.title(item), supply) for item, supply in known if not world.owner(item).monster]
    parts = forecast_sections(forecast(party, question["fights"], progress))
    return Reply(html=TEMPLATES.get_template("table/forecast.html").render(parts=parts))
