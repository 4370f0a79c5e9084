package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.Mismatch;
import io.rocecm.testkit.conform.Result;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Verdict;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.JsonLine;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code rocecm conform} prints, for people or as JSON. */
final class ConformReport {
    private static final String INDENT = "         ";

    private final Console console;
    private final boolean json;
    private final boolean verbose;

    ConformReport(Console console, boolean json, boolean verbose) {
        this.console = console;
        this.json = json;
        this.verbose = verbose;
    }

    void describe(Scenario scenario) {
        if (json) {
            console.line(about("scenario", scenario).with("slow", scenario.isSlow()));
        } else {
            console.line(String.format(
                    "%-26s %-8s %-8s %-4s %s",
                    scenario.name(),
                    JsonLine.word(scenario.peer()),
                    level(scenario),
                    scenario.isSlow() ? "slow" : "",
                    scenario.checks()));
        }
    }

    void print(Scenario scenario, boolean oneOfMany) {
        if (json) {
            console.line(about("scenario", scenario).with("text", scenario.text()));
            return;
        }
        if (oneOfMany) {
            console.line("# " + scenario.source());
        }
        scenario.text().replace('\t', ' ').lines().forEach(console::line);
        if (oneOfMany) {
            console.line("");
        }
    }

    void result(Result result) {
        if (json) {
            console.line(toJson(result));
            return;
        }
        String remark = result.tries() > 1 ? "try " + result.tries() : "";
        boolean unmet = result.verdict() == Verdict.FAILED || result.verdict() == Verdict.WARNED;
        console.line(String.format(
                        "%-8s %-26s %s",
                        result.verdict() == Verdict.FAILED ? "FAILED" : JsonLine.word(result.verdict()),
                        result.scenario().name(),
                        result.verdict() == Verdict.SKIPPED ? result.message() : remark)
                .stripTrailing());
        (unmet ? details(result) : verbose ? result.transcript() : List.<String>of())
                .forEach(line -> console.line(INDENT + line));
    }

    /** Why a scenario did not pass, and the messages that led there. */
    static List<String> details(Result result) {
        Scenario scenario = result.scenario();
        List<String> lines = new ArrayList<>();
        lines.add(level(scenario) + ": " + scenario.checks());
        String place = result.line().isPresent() ? ":" + result.line().getAsInt() : "";
        lines.add(scenario.source() + place + ": " + result.message());
        for (Mismatch mismatch : result.mismatches()) {
            lines.add("  " + mismatch.field() + ": wanted " + mismatch.wanted() + ", seen " + mismatch.seen());
        }
        scenario.catches().forEach(defect -> lines.add("a known cause: " + defect));
        lines.addAll(result.transcript());
        return lines;
    }

    void summary(ConformRun run, int slowLeftOut) {
        if (json) {
            JsonLine line = new JsonLine().with("type", "summary");
            for (Verdict verdict : Verdict.values()) {
                line.with(JsonLine.word(verdict), run.count(verdict));
            }
            run.abort().ifPresent(why -> line.with("error", why));
            console.line(line);
        } else if (!run.results().isEmpty()) {
            console.line(Stream.of(Verdict.values())
                            .map(verdict -> run.count(verdict) + " " + JsonLine.word(verdict))
                            .collect(Collectors.joining(", "))
                    + (run.abort().isPresent()
                            ? "; the run was cut short"
                            : slowLeftOut > 0 ? "; --slow runs " + slowLeftOut + " more" : ""));
        }
    }

    private static JsonLine toJson(Result result) {
        JsonLine line = about("result", result.scenario())
                .with("verdict", JsonLine.word(result.verdict()))
                .with("seconds", seconds(result.time()))
                .with("tries", result.tries());
        if (result.verdict() != Verdict.PASSED) {
            line.with("message", result.message());
        }
        result.line()
                .ifPresent(
                        number -> line.with("file", result.scenario().source()).with("line", number));
        List<JsonLine> mismatches = result.mismatches().stream()
                .map(mismatch -> new JsonLine()
                        .with("field", mismatch.field())
                        .with("wanted", mismatch.wanted())
                        .with("seen", mismatch.seen()))
                .toList();
        return line.with("mismatches", mismatches).with("transcript", result.transcript());
    }

    private static JsonLine about(String type, Scenario scenario) {
        return new JsonLine()
                .with("type", type)
                .with("name", scenario.name())
                .with("peer", JsonLine.word(scenario.peer()))
                .with("level", level(scenario))
                .with("checks", scenario.checks())
                .with("catches", scenario.catches());
    }

    static BigDecimal seconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3);
    }

    private static String level(Scenario scenario) {
        return scenario.isRequired() ? "required" : "advised";
    }
}
