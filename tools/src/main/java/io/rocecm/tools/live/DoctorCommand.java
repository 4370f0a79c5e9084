package io.rocecm.tools.live;

import io.rocecm.host.RoceSettings;
import io.rocecm.host.TransportChoice;
import io.rocecm.host.doctor.Doctor;
import io.rocecm.host.doctor.Outcome;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.options.Values;
import io.rocecm.tools.output.JsonLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm doctor}. */
@Command(
        name = "doctor",
        description = "Check a board and its network step by step, and say what to do about the first fault.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DoctorCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Parameters(
            arity = "0..1",
            paramLabel = "PEER",
            description = "A host whose CM should answer, or HOST:PORT to connect to once.")
    private @Nullable String peer;

    @Mixin
    private LiveOptions live;

    private final List<Outcome.Verdict> verdicts = new ArrayList<>();

    @Override
    public Integer call() {
        if (!(live.settings().protocol() instanceof RoceSettings settings)
                || settings.wire().kind() == TransportChoice.Kind.SIM) {
            throw new IllegalArgumentException("doctor checks RoCE on a real wire, not iWARP or a bench");
        }
        if (settings.recording() != null
                || settings.ernic().savedWrites() != null
                || live.driver.traceRegisters
                || live.counters) {
            rocecm.warn("doctor records nothing, so --pcap, --save-regs, --trace-regs and --counters have no effect");
        }
        // A signal must not come between a write and its undoing.
        CompletableFuture<Boolean> interrupted = rocecm.interrupt.watch();
        new Doctor(
                        settings,
                        peer == null ? null : Doctor.Peer.parse(Values.trimmed(peer)),
                        this::print,
                        interrupted::isDone)
                .run();
        printSummary();
        return verdicts.contains(Outcome.Verdict.FAILED) || interrupted.isDone() ? Exit.FAILED : Exit.DONE;
    }

    private void print(String name, Outcome outcome) {
        verdicts.add(outcome.verdict());
        String verdict = JsonLine.word(outcome.verdict());
        if (live.json) {
            rocecm.console.line(new JsonLine()
                    .with("type", "check")
                    .with("name", name)
                    .with("verdict", verdict)
                    .with("message", outcome.message()));
        } else {
            rocecm.console.line("%-8s %-11s %s"
                    .formatted(
                            outcome.verdict() == Outcome.Verdict.FAILED ? "FAILED" : verdict, name, outcome.message()));
        }
    }

    private void printSummary() {
        JsonLine line = new JsonLine().with("type", "summary");
        StringJoiner text = new StringJoiner(", ");
        for (Outcome.Verdict verdict : Outcome.Verdict.values()) {
            int count = Collections.frequency(verdicts, verdict);
            line.with(JsonLine.word(verdict), count);
            text.add(count + " " + JsonLine.word(verdict));
        }
        if (live.json) {
            rocecm.console.line(line);
        } else {
            rocecm.console.line(text.toString());
        }
    }
}
