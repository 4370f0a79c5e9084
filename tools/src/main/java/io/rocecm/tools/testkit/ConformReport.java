package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.Mismatch;
import io.rocecm.testkit.conform.PeerFinding;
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
            console.line(about("scenario", scenario, scenario.catches()).with("slow", scenario.isSlow()));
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
            console.line(about("scenario", scenario, scenario.catches()).with("text", scenario.text()));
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

    void result(Result result, List<PeerFinding> findings) {
        if (json) {
            console.line(toJson(result, findings));
            return;
        }
        String remark = result.tries() > 1 ? "try " + result.tries() : "";
        console.line(String.format(
                        "%-8s %-26s %s",
                        label(result),
                        result.scenario().name(),
                        result.verdict() == Verdict.SKIPPED ? result.message() : remark)
                .stripTrailing());
        (isUnmet(result) ? details(result, findings) : verbose ? result.transcript() : List.<String>of())
                .forEach(line -> console.line(INDENT + line));
    }

    /** Why a scenario did not pass, and the messages that led there. */
    static List<String> details(Result result, List<PeerFinding> findings) {
        Scenario scenario = result.scenario();
        List<String> lines = new ArrayList<>();
        lines.add(level(scenario) + ": " + scenario.checks());
        String place = result.line().isPresent() ? ":" + result.line().getAsInt() : "";
        lines.add(scenario.source() + place + ": " + result.message());
        for (Mismatch mismatch : result.mismatches()) {
            lines.add("  " + mismatch.field() + ": wanted " + mismatch.wanted() + ", seen " + mismatch.seen());
        }
        causes(result, findings).forEach(defect -> lines.add("a known cause: " + defect));
        lines.addAll(result.transcript());
        return lines;
    }

    /** A scenario that only shows an earlier one's fault again has no cause of its own. */
    private static List<String> causes(Result result, List<PeerFinding> findings) {
        return findings.stream()
                .filter(finding -> finding.results().get(0).equals(result))
                .findFirst()
                .map(PeerFinding::causes)
                .orElse(List.of());
    }

    private void faults(List<PeerFinding> findings) {
        console.line("");
        console.line(findings.size() == 1 ? "1 fault:" : findings.size() + " distinct faults, worst first:");
        for (PeerFinding finding : findings) {
            Result first = finding.results().get(0);
            console.line(String.format("%-8s %s: %s", label(first), String.join(", ", names(finding)), seen(first)));
            finding.effect().ifPresent(effect -> console.line(INDENT + effect));
        }
        console.line("");
    }

    private static List<String> names(PeerFinding finding) {
        return finding.results().stream()
                .map(result -> result.scenario().name())
                .toList();
    }

    private static String seen(Result result) {
        return result.message()
                + result.mismatches().stream()
                        .map(mismatch -> "; " + mismatch.field() + " is " + mismatch.seen())
                        .collect(Collectors.joining());
    }

    void summary(ConformRun run, int slowLeftOut) {
        if (json) {
            JsonLine line = new JsonLine().with("type", "summary");
            for (Verdict verdict : Verdict.values()) {
                line.with(JsonLine.word(verdict), run.count(verdict));
            }
            if (!run.findings().isEmpty()) {
                line.with(
                        "faults",
                        run.findings().stream().map(ConformReport::toJson).toList());
            }
            run.abort().ifPresent(why -> line.with("error", why));
            console.line(line);
        } else if (!run.results().isEmpty()) {
            if (!run.findings().isEmpty()) {
                faults(run.findings());
            }
            console.line(Stream.of(Verdict.values())
                            .map(verdict -> run.count(verdict) + " " + JsonLine.word(verdict))
                            .collect(Collectors.joining(", "))
                    + (run.abort().isPresent()
                            ? "; the run was cut short"
                            : slowLeftOut > 0 ? "; --slow runs " + slowLeftOut + " more" : ""));
        }
    }

    private static JsonLine toJson(PeerFinding finding) {
        Result first = finding.results().get(0);
        JsonLine line = new JsonLine()
                .with("verdict", JsonLine.word(first.verdict()))
                .with("scenarios", names(finding))
                .with("message", seen(first));
        finding.effect().ifPresent(effect -> line.with("effect", effect));
        return line;
    }

    private static JsonLine toJson(Result result, List<PeerFinding> findings) {
        List<String> catches =
                isUnmet(result) ? causes(result, findings) : result.scenario().catches();
        JsonLine line = about("result", result.scenario(), catches)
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

    private static JsonLine about(String type, Scenario scenario, List<String> catches) {
        return new JsonLine()
                .with("type", type)
                .with("name", scenario.name())
                .with("peer", JsonLine.word(scenario.peer()))
                .with("level", level(scenario))
                .with("checks", scenario.checks())
                .with("catches", catches);
    }

    static BigDecimal seconds(Duration time) {
        return BigDecimal.valueOf(time.toNanos() / 1000, 6);
    }

    private static boolean isUnmet(Result result) {
        return result.verdict() == Verdict.FAILED || result.verdict() == Verdict.WARNED;
    }

    private static String label(Result result) {
        return result.verdict() == Verdict.FAILED ? "FAILED" : JsonLine.word(result.verdict());
    }

    private static String level(Scenario scenario) {
        return scenario.isRequired() ? "required" : "advised";
    }
}
