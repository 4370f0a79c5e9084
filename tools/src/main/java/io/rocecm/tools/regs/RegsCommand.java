package io.rocecm.tools.regs;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterDump;
import io.rocecm.ernic.RegisterDump.Entry;
import io.rocecm.ernic.RegisterDump.Finding;
import io.rocecm.ernic.RegisterDump.Section;
import io.rocecm.ernic.RegisterDump.Severity;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.DmaRegion;
import io.rocecm.host.QpnRange;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.DeviceValues;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm regs}. */
@Command(name = "regs", description = "Print an ERNIC's registers, or a saved dump, and say what is wrong.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RegsCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Parameters(
            paramLabel = "FILE[@ADDRESS]",
            description = "/dev/mem, /dev/uioN, a PCI resourceN, a binary image, or text with addresses and values;"
                    + " - is standard input. ADDRESS is where the window starts.")
    private String source;

    @Option(names = "--generation", paramLabel = "v1|v3|v4", description = "The ERNIC's generation (default: v3).")
    private Generation generation = Generation.V3;

    @Option(names = "--global-base", paramLabel = "OFFSET", description = "Where XRNICCONF is in the window.")
    private DeviceValues.@Nullable Offset globalBase;

    @Option(names = "--qpns", paramLabel = "A-B", description = "Only these queue pairs.")
    private @Nullable QpnRange qpns;

    @Option(
            names = "--dma",
            paramLabel = "PATH[@OFFSET]:SIZE:BUSADDR",
            description = "The device's memory, for the causes of fatal errors and bad packets.")
    private @Nullable DmaRegion dma;

    @Option(names = "--summary", description = "Leave out the registers.")
    private boolean summary;

    @Option(names = "--check", description = "Exit with 1 if there is an error.")
    private boolean check;

    @Option(names = "--json", description = "Print JSON Lines.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        RegisterDump dump = read();
        if (json) {
            printJson(dump);
        } else {
            printText(dump);
        }
        return check && count(dump, Severity.ERROR) > 0 ? Exit.FAILED : Exit.DONE;
    }

    private RegisterDump read() throws IOException {
        RegisterDump.Reader reader = RegisterDump.reader(generation);
        DeviceChoice.Mapped place = DeviceValues.mapped(source);
        // For a text, "@0" says more than no address does.
        if (source.matches(".*@[^/]*")) {
            reader.origin(place.offset());
        }
        if (globalBase != null) {
            reader.globalBase(globalBase.bytes());
        }
        if (qpns != null) {
            reader.qpns(qpns.first(), qpns.last());
        }
        try (DmaMemory memory = dma == null
                ? null
                : DmaMemory.mapReadOnly(dma.place().path(), dma.place().offset(), dma.size(), dma.busAddress())) {
            if (memory != null) {
                reader.dma(memory);
            }
            return place.path().toString().equals("-") ? reader.read(System.in) : reader.read(place.path());
        }
    }

    private void printText(RegisterDump dump) {
        Console console = rocecm.console;
        for (Section section : dump.sections()) {
            console.line("# " + section.title());
            if (!summary) {
                section.entries().forEach(entry -> console.line(entry.toString()));
                console.line("");
            }
        }
        for (Finding finding : dump.findings()) {
            console.line(JsonLine.word(finding.severity()) + " " + finding.code() + ": " + finding.message());
        }
        if (dump.linesPassedOver() > 0) {
            console.line("# lines passed over, as they name no register: " + dump.linesPassedOver());
        }
        if (dump.findings().isEmpty()) {
            console.line("# nothing wrong shows in these " + registers(dump) + " registers");
        }
    }

    private void printJson(RegisterDump dump) {
        Console console = rocecm.console;
        if (!summary) {
            dump.sections().forEach(section -> section.entries().forEach(entry -> console.line(toJson(entry))));
        }
        for (Finding finding : dump.findings()) {
            JsonLine line = new JsonLine()
                    .with("type", "finding")
                    .with("code", finding.code())
                    .with("severity", JsonLine.word(finding.severity()));
            finding.qpn().ifPresent(qpn -> line.with("qpn", qpn));
            console.line(line.with("message", finding.message()));
        }
        JsonLine totals = new JsonLine()
                .with("type", "summary")
                .with("registers", registers(dump))
                .with("errors", count(dump, Severity.ERROR))
                .with("warnings", count(dump, Severity.WARNING));
        console.line(dump.linesPassedOver() == 0 ? totals : totals.with("linesPassedOver", dump.linesPassedOver()));
    }

    private static JsonLine toJson(Entry entry) {
        JsonLine line = new JsonLine().with("type", "register");
        entry.qpn().ifPresent(qpn -> line.with("qpn", qpn));
        entry.region().ifPresent(region -> line.with("region", region));
        return line.with("register", entry.register())
                .with("offset", entry.offset())
                .with("value", Integer.toUnsignedLong(entry.value()))
                .with("fields", entry.fields());
    }

    private static int registers(RegisterDump dump) {
        return dump.sections().stream()
                .mapToInt(section -> section.entries().size())
                .sum();
    }

    private static long count(RegisterDump dump, Severity severity) {
        return dump.findings().stream()
                .filter(finding -> finding.severity() == severity)
                .count();
    }
}
