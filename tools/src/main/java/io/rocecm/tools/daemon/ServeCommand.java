package io.rocecm.tools.daemon;

import static io.rocecm.tools.cli.Usage.refuseIf;
import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.Connection;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.BenchSimulation;
import io.rocecm.host.HostSurroundings;
import io.rocecm.host.TransportChoice;
import io.rocecm.host.daemon.Daemon;
import io.rocecm.host.daemon.DaemonSettings;
import io.rocecm.host.daemon.LogSubject;
import io.rocecm.host.daemon.Observer;
import io.rocecm.host.daemon.ServiceManager;
import io.rocecm.host.json.JsonEvent;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.DepthOptions;
import io.rocecm.tools.options.DeviceValues;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.options.OptionFile;
import io.rocecm.tools.options.PeerOptions;
import io.rocecm.tools.options.SimOptions;
import io.rocecm.tools.options.StateOptions;
import io.rocecm.tools.options.Values;
import io.rocecm.tools.output.DaemonLog;
import io.rocecm.tools.output.EventLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm serve}. */
@Command(
        name = "serve",
        description = "Make connections for the programs on a Unix socket, until interrupted.",
        preprocessor = OptionFile.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ServeCommand implements Callable<Integer> {
    private static final int SMALLEST_CAPTURE = 64 << 10;

    @ParentCommand
    private CommandContext rocecm;

    @Option(names = "--socket", required = true, paramLabel = "PATH", description = "The socket to serve on.")
    private Path socket;

    @Option(names = "--socket-mode", paramLabel = "OCTAL", description = "Who may use it (default: 0600).")
    private String socketMode = "0600";

    @Option(names = OptionFile.OPTION, paramLabel = "FILE", description = "Take further options from this file.")
    @Nullable
    Path readAlready;

    @Option(names = "--metrics", paramLabel = "HOST:PORT", description = "Serve Prometheus metrics at /metrics.")
    private @Nullable ServiceAddress metrics;

    @Option(
            names = "--capture-dir",
            paramLabel = "DIR",
            description = "Keep recent CM frames, and the registers of fatal queue pairs.")
    private @Nullable Path captureFolder;

    @Option(names = "--capture-size", paramLabel = "SIZE", description = "Of those frames (default: 16M).")
    private @Nullable String captureSize;

    @Option(
            names = "--adopt-timeout",
            paramLabel = "DURATION",
            description = "With --state: how long adopted connections wait for their clients (default: 1m).")
    private @Nullable Duration adoptTimeout;

    @Option(names = "--quiet", description = "Print only 'serving'.")
    private boolean quiet;

    @Mixin
    private DepthOptions depths;

    @Mixin
    private StateOptions state;

    @Mixin
    private PeerOptions peers;

    @Mixin
    private SimOptions sim;

    @Mixin
    private LiveOptions live;

    @Override
    public Integer call() throws IOException {
        Optional<BenchSimulation> simulation = live.simulation(sim, null, rocecm);
        DaemonSettings settings = settings();
        CompletableFuture<Boolean> interrupted = rocecm.interrupt.watch();
        rocecm.console.stopWaiting();
        InstantSource clock = simulation.map(BenchSimulation::clock).orElseGet(InstantSource::system);
        EventLog events = new EventLog(rocecm.console, live.json, clock);
        DaemonLog log = new DaemonLog(events, clock);
        HostSurroundings surroundings = new HostSurroundings(
                simulation.isPresent() ? simulation.get() : TransportChoice::open,
                clock,
                Runnable::run,
                rocecm,
                live.driver.traceRegisters ? events::register : null);
        Daemon daemon = Daemon.open(settings, surroundings, quiet ? new Observer() {} : log, new DeviceReminder());
        try (daemon) {
            live.warnIfDeviceIsForgotten(null, rocecm);
            log.serving(socket);
            daemon.start();
            tellServiceManager("READY=1");
            simulation.ifPresent(bench -> bench.drive(interrupted));
            interrupted.join();
            tellServiceManager("STOPPING=1");
        }
        events.unconfirmed(daemon.host().unconfirmedAtClose());
        if (live.counters) {
            events.counters(daemon.host().counters());
        }
        return Exit.DONE;
    }

    private void tellServiceManager(String state) {
        String manager = System.getenv("NOTIFY_SOCKET");
        try {
            if (manager != null && !manager.isEmpty()) {
                ServiceManager.tell(manager, state);
            }
        } catch (IOException e) {
            rocecm.warn(String.valueOf(e.getMessage()));
        }
    }

    private DaemonSettings settings() {
        String mode = socketMode.strip();
        refuseIf(!mode.matches("0?[0-7]{3}"), "--socket-mode: '" + mode + "' is not a mode in octal, such as 0660");
        refuseIf(captureSize != null && captureFolder == null, "--capture-size needs --capture-dir");
        refuseIf(
                captureFolder != null && live.via.kind() == TransportChoice.Kind.IWARP,
                "--capture-dir cannot go with --via iwarp, whose packets only the kernel sees");
        int captureBytes = DeviceValues.size(captureSize == null ? "16M" : Values.trimmed(captureSize));
        refuseIf(captureBytes < SMALLEST_CAPTURE, "--capture-size is " + captureSize + ", but must be at least 64K");
        live.peers = peers.limits();
        live.state = state.settings();
        refuseIf(adoptTimeout != null && live.state == null, "--adopt-timeout needs --state FILE");
        return new DaemonSettings(
                live.settings(),
                socket,
                Integer.parseInt(mode, 8),
                metrics,
                captureFolder,
                captureBytes,
                requireNonNullElse(adoptTimeout, Duration.ofMinutes(1)),
                live.applyTo(depths.toBuilder()).build(),
                live.ernicDefaults());
    }

    /** The daemon's clients choose its addresses, so only a connection shows that it is on a real network. */
    private final class DeviceReminder implements Observer {
        private boolean judged;

        @Override
        public void established(Supplier<LogSubject> subject, JsonEvent event, Connection connection, Duration setUp) {
            if (!judged && !connection.peer().host().isLoopbackAddress()) {
                judged = true;
                live.warnIfDeviceIsForgotten(connection.peer().host(), rocecm);
            }
        }
    }
}
