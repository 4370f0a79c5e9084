package io.rocecm.tools.capture;

import io.rocecm.api.QueuePairPort;
import io.rocecm.api.ServiceAddress;
import io.rocecm.capture.replay.LiveReplay;
import io.rocecm.capture.replay.OfflineReplay;
import io.rocecm.capture.replay.ReplaySummary;
import io.rocecm.capture.replay.Role;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.host.Recording;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.transport.Transport;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm replay}. */
@Command(
        name = "replay",
        description =
                "Take the place of one end of a capture and compare the answers, or play its clients against a live peer.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ReplayCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Parameters(paramLabel = "FILE", description = "The capture: pcap, pcapng or hex; - is standard input.")
    private String file;

    @Option(names = "--as", paramLabel = "server|client", description = "The end to stand in for (default: server).")
    private @Nullable Role role;

    @Option(
            names = "--to",
            paramLabel = "ADDR[:PORT]",
            description = "Play the captured clients against this peer. Without it nothing is sent.")
    private @Nullable String to;

    @Option(names = "--from", paramLabel = "ADDR", description = "With --to: our address (default: by the route).")
    private @Nullable InetAddress from;

    @Option(names = "--at-once", description = "With --to: do not keep the captured pace.")
    private boolean atOnce;

    @Option(
            names = "--count",
            paramLabel = "N",
            description = "With --to: play the first N connections (default: 1000).")
    private @Nullable Integer count;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "With --to: give up connecting, or disconnecting, after this long (default: 10s).")
    private @Nullable Duration timeout;

    @Option(names = "--trace-regs", description = "Show the registers that we would write.")
    private boolean traceRegisters;

    @Option(names = "--generation", paramLabel = "v1|v3|v4", description = "The ERNIC's generation (default: v3).")
    private Generation generation = Generation.V3;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Record what our end receives and sends.")
    private @Nullable Path pcap;

    @Option(names = "--json", description = "Print JSON Lines.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        refuseToOverwriteInput();
        ReplayReport report = new ReplayReport(rocecm.console, json, to == null);
        ReplaySummary summary = to == null ? offline(report) : live(liveReplay(to), report);
        report.summary(summary);
        boolean notPlayed = to != null
                && (summary.skipped() == summary.connections()
                        || rocecm.interrupt.watch().isDone());
        return summary.differences() > 0 || notPlayed ? Exit.FAILED : Exit.DONE;
    }

    private void refuseToOverwriteInput() throws IOException {
        Path input = Path.of(file.equals("-") ? "/dev/stdin" : file);
        if (pcap == null || !Files.exists(pcap) || !Files.exists(input)) {
            return;
        }
        if (Files.isSameFile(pcap, input)) {
            throw new IllegalArgumentException(
                    "--pcap " + pcap + " would overwrite the capture that is being replayed");
        }
        if (!Files.isRegularFile(input) && Files.isRegularFile(pcap) && Files.size(pcap) > 0) {
            throw new IllegalArgumentException(
                    "--pcap " + pcap + " exists, and may be what the pipe is reading; remove it first");
        }
    }

    private ReplaySummary offline(ReplayReport report) throws IOException {
        if (from != null || atOnce || count != null || timeout != null) {
            throw new IllegalArgumentException("--from, --at-once, --count and --timeout need --to");
        }
        try (CaptureInput input = new CaptureInput(file, rocecm.console)) {
            // Text that is no capture is refused only at its first frame, and by then no file may have been replaced.
            return offline(input, input.next(), report);
        }
    }

    private ReplaySummary offline(CaptureInput input, boolean hasFrame, ReplayReport report) throws IOException {
        try (Recording recording = Recording.offline(pcap, rocecm);
                OfflineReplay replay = new OfflineReplay(
                        Objects.requireNonNullElse(role, Role.SERVER), () -> device(report::register), result -> {
                            report.connection(result);
                            result.exchange().forEach(step -> recording.add(step.time(), step.frame()));
                        })) {
            try {
                for (boolean more = hasFrame; more; more = input.next()) {
                    replay.add(input.frame());
                }
            } catch (IOException damaged) {
                replay.finish();
                throw damaged;
            }
            return replay.finish();
        }
    }

    private LiveReplay liveReplay(String peer) {
        if (role == Role.SERVER) {
            throw new IllegalArgumentException("--to plays the captured client, so it cannot go with --as server");
        }
        boolean hasPort = peer.strip().matches("\\[.*]:.*|[^:]*:[^:]*");
        LiveReplay replay =
                hasPort ? new LiveReplay(ServiceAddress.parse(peer)) : new LiveReplay(ServiceAddress.parseHost(peer));
        Optional.ofNullable(from).ifPresent(replay::from);
        Optional.ofNullable(count).ifPresent(replay::limit);
        Optional.ofNullable(timeout).ifPresent(replay::timeout);
        return replay.paced(!atOnce);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The run's own future tells when it has stopped.
    private ReplaySummary live(LiveReplay replay, ReplayReport report) throws IOException {
        try (CaptureInput input = new CaptureInput(file, rocecm.console)) {
            while (input.next()) {
                replay.add(input.frame());
            }
        }
        rocecm.console.stopWaiting();
        try (Recording recording = Recording.live(pcap, rocecm)) {
            QueuePairPort device = device(report::register);
            rocecm.interrupt.watch().thenRun(replay::stop);
            Transport transport = recording.tap(UdpTransport.open(), InstantSource.system());
            return replay.start(transport, device, report::connection).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }

    /** The model takes any depth, so that tracing does not change what we answer. */
    private QueuePairPort device(Consumer<RegisterWrite> trace) {
        if (!traceRegisters) {
            return QueuePairPort.none();
        }
        ErnicModel model = ErnicModel.create(generation);
        try {
            return Ernic.builder(model.registers())
                    .generation(generation)
                    .dma(model.dma())
                    .limits(4096, 255)
                    .warnings(rocecm.console::warn)
                    .trace(trace)
                    .open();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
