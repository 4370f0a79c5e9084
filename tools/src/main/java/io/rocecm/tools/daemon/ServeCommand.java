package io.rocecm.tools.daemon;

import static io.rocecm.tools.cli.Usage.refuseIf;

import io.rocecm.host.Simulation;
import io.rocecm.host.Surroundings;
import io.rocecm.host.TransportChoice;
import io.rocecm.host.daemon.Daemon;
import io.rocecm.host.daemon.DaemonSettings;
import io.rocecm.host.daemon.Observer;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.DepthOptions;
import io.rocecm.tools.options.LiveOptions;
import io.rocecm.tools.options.SimOptions;
import io.rocecm.tools.output.DaemonLog;
import io.rocecm.tools.output.EventLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm serve}. */
@Command(name = "serve", description = "Make connections for the programs on a Unix socket, until interrupted.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ServeCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Option(names = "--socket", required = true, paramLabel = "PATH", description = "The socket to serve on.")
    private Path socket;

    @Option(names = "--socket-mode", paramLabel = "OCTAL", description = "Who may use it (default: 0600).")
    private String socketMode = "0600";

    @Option(names = "--quiet", description = "Print only 'serving'.")
    private boolean quiet;

    @Mixin
    private DepthOptions depths;

    @Mixin
    private SimOptions sim;

    @Mixin
    private LiveOptions live;

    @Override
    public Integer call() throws IOException {
        Optional<Simulation> simulation = live.simulation(sim, null, rocecm);
        DaemonSettings settings = settings();
        CompletableFuture<Boolean> interrupted = rocecm.interrupt.watch();
        rocecm.console.stopWaiting();
        InstantSource clock = simulation.map(Simulation::clock).orElseGet(InstantSource::system);
        EventLog events = new EventLog(rocecm.console, live.json, clock);
        DaemonLog log = new DaemonLog(events, clock);
        Surroundings surroundings = new Surroundings(
                simulation.isPresent() ? simulation.get() : TransportChoice::open,
                clock,
                Runnable::run,
                rocecm,
                live.driver.traceRegisters ? events::register : null);
        Daemon daemon = Daemon.open(settings, surroundings, quiet ? new Observer() {} : log);
        try (daemon) {
            log.serving(socket);
            daemon.start();
            simulation.ifPresent(bench -> bench.drive(interrupted));
            interrupted.join();
        }
        events.unconfirmed(daemon.host().unconfirmedAtClose());
        if (live.counters) {
            events.counters(daemon.host().counters());
        }
        return Exit.DONE;
    }

    private DaemonSettings settings() {
        String mode = socketMode.strip();
        refuseIf(!mode.matches("0?[0-7]{3}"), "--socket-mode: '" + mode + "' is not a mode in octal, such as 0660");
        return new DaemonSettings(
                live.settings(),
                socket,
                Integer.parseInt(mode, 8),
                live.applyTo(depths.toBuilder()).build(),
                live.ernicDefaults());
    }
}
