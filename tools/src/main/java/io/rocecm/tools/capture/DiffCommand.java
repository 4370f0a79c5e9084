package io.rocecm.tools.capture;

import io.rocecm.capture.decode.Comparison;
import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.capture.decode.Decoder;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm diff}. */
@Command(
        name = "diff",
        description = "Compare two packets field by field, and mark the differences that are harmless.",
        customSynopsis = {
            "rocecm diff [--json] FILE[:WHICH] FILE[:WHICH]",
            "       rocecm diff [--json] FILE [WHICH WHICH]"
        },
        footer = "%nExit status: 0 if every difference is harmless, 1 if one may matter.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DiffCommand implements Callable<Integer> {
    private static final Pattern FILE_AND_WHICH = Pattern.compile("(.+):(\\w+)", Pattern.DOTALL);
    private static final int WIDEST_VALUE = 44;

    /** {@code which} is a frame number, a name, or empty. */
    private record Operand(String file, String which) {
        static Operand parse(String text) {
            Matcher parts = FILE_AND_WHICH.matcher(text);
            // File names with a time of day in them have colons too.
            return parts.matches() && !Files.exists(Path.of(text))
                    ? new Operand(parts.group(1), parts.group(2))
                    : new Operand(text, "");
        }
    }

    @ParentCommand
    private CommandContext rocecm;

    @Parameters(
            arity = "1..3",
            paramLabel = "FILE[:WHICH]",
            description = "A capture, or - for standard input. WHICH is a frame number, or a name such as REP for the "
                    + "first of that kind. Without it: the first CM message, and one of the same kind to match.")
    private List<String> operands;

    @Option(names = "--json", description = "Print JSON Lines.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Operand left = Operand.parse(operands.get(0));
        Operand right = operands.size() == 2 ? Operand.parse(operands.get(1)) : new Operand(left.file(), "");
        if (operands.size() == 3) {
            left = new Operand(operands.get(0), operands.get(1));
            right = new Operand(operands.get(0), operands.get(2));
        }
        // The side that names its packet is read first, so that the other can match its kind.
        boolean swapped = left.which().isEmpty() && !right.which().isEmpty();
        List<DecodedFrame> pair = swapped ? choose(right, left) : choose(left, right);
        DecodedFrame a = pair.get(swapped ? 1 : 0);
        DecodedFrame b = pair.get(swapped ? 0 : 1);
        Comparison comparison = Comparison.of(a, b);
        if (json) {
            printJson(a, b, comparison);
        } else {
            rocecm.console.line("A: " + left.file() + ", frame " + a.line().strip());
            rocecm.console.line("B: " + right.file() + ", frame " + b.line().strip());
            printText(comparison);
        }
        return comparison.significant() == 0 ? Exit.DONE : Exit.FAILED;
    }

    private List<DecodedFrame> choose(Operand first, Operand second) throws IOException {
        if (first.file().equals(second.file())) {
            PacketChoice choice = read(first.file(), first.which(), second.which());
            return choice.pair(first.which(), second.which());
        }
        DecodedFrame one = read(first.file(), first.which()).one(first.which());
        PacketChoice other = read(second.file(), second.which().isEmpty() ? one.name() : second.which());
        return List.of(one, second.which().isEmpty() ? other.like(one) : other.one(second.which()));
    }

    private PacketChoice read(String file, String... wanted) throws IOException {
        try (CaptureInput input = new CaptureInput(file, rocecm.console)) {
            PacketChoice choice = new PacketChoice(input.name(), List.of(wanted));
            Decoder decoder = new Decoder();
            while (!choice.isComplete() && input.next()) {
                decoder.decode(input.frame()).ifPresent(choice::offer);
            }
            return choice;
        }
    }

    private void printText(Comparison comparison) {
        List<Comparison.Entry> entries = comparison.differences();
        String row =
                "%s %-" + widest(entries, DiffCommand::label) + "s  %-" + widest(entries, Comparison.Entry::leftText)
                        + "s  %-" + widest(entries, Comparison.Entry::rightText) + "s  %s";
        rocecm.console.line("");
        if (entries.isEmpty()) {
            rocecm.console.line("No difference.");
            return;
        }
        rocecm.console.line(row.formatted(" ", "", "A", "B", "").stripTrailing());
        for (Comparison.Entry entry : entries) {
            String mark = entry.harmless().isPresent() ? " " : "!";
            String why = entry.harmless().map(reason -> "harmless: " + reason).orElse("");
            rocecm.console.line(row.formatted(mark, label(entry), entry.leftText(), entry.rightText(), why)
                    .stripTrailing());
        }
        rocecm.console.line("");
        rocecm.console.line(comparison.significant() + " may matter (!), " + (entries.size() - comparison.significant())
                + " harmless.");
    }

    private static String label(Comparison.Entry entry) {
        return (entry.layer() + " " + entry.field()).strip();
    }

    private static int widest(List<Comparison.Entry> entries, Function<Comparison.Entry, String> column) {
        return entries.stream()
                .map(column)
                .mapToInt(String::length)
                .filter(width -> width <= WIDEST_VALUE)
                .max()
                .orElse(1);
    }

    private void printJson(DecodedFrame a, DecodedFrame b, Comparison comparison) {
        for (Comparison.Entry entry : comparison.differences()) {
            JsonLine line = new JsonLine().with("type", "difference").with("layer", entry.layer());
            if (!entry.field().isEmpty()) {
                line.with("field", entry.field());
            }
            entry.left().ifPresent(field -> line.with("left", field.value()));
            entry.right().ifPresent(field -> line.with("right", field.value()));
            line.with("leftText", entry.leftText())
                    .with("rightText", entry.rightText())
                    .with("harmless", entry.harmless().isPresent());
            entry.harmless().ifPresent(reason -> line.with("reason", reason));
            rocecm.console.line(line);
        }
        rocecm.console.line(new JsonLine()
                .with("type", "summary")
                .with("leftFrame", a.number())
                .with("rightFrame", b.number())
                .with("differences", comparison.differences().size())
                .with("significant", comparison.significant()));
    }
}
