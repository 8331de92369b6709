"""The Lab's answer to a rule file as it is being written."""

from dwindle.analysis.chain import Progress
from dwindle.analysis.check import check_text
from dwindle.analysis.lifetime import Odds
from dwindle.errors import DwindleError
from dwindle.report.chart import spread_chart
from dwindle.report.odds import odds_sentences
from dwindle.report.wording import wording
from dwindle.supply import Supply, builtin_names, compile_rule
from dwindle.text import counted
from dwindle.web.lab.question import Question, Reply, link, render


def write(question: Question, progress: Progress) -> Reply:
    text = question.fields.get("text", "")
    if question.file:
        return Reply(file=f"{compile_rule(text).name}.toml", content=text)
    problems = check_text(text, progress=progress)
    if problems and problems[0].error:
        return Reply(html=render("problems", problems=problems), summary=str(problems[0]))
    rule, world = compile_rule(text), question.campaign.world()
    supply, saved, chart = Supply.of(rule), world.house_rules.get(rule.name), None
    found = Odds(supply, progress=progress)
    try:
        sentences = odds_sentences(found)
        chart = question.drawn(spread_chart(found))
    except DwindleError as error:
        sentences = [str(error)]
    html = render(
        "draft",
        problems=problems,
        rule=rule,
        built_in=rule.name in builtin_names(),
        saved=saved,
        behind=sum(each.rule.name == rule.name and each.rule.text != text for _, each in world.supplies()),
        sentences=sentences,
        chart=chart,
        steps=wording(supply),
        links={"Tune it": link("odds", spec=rule.name), "Print its card": link("cards", specs=rule.name)},
    )
    return Reply(
        html=html, summary=f"{counted(len(problems), 'warning') if problems else 'No mistakes'}. {sentences[0]}"
    )
