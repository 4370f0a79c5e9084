package io.rocecm.tools.testkit;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.host.BenchSimulation;
import io.rocecm.host.Recording;
import io.rocecm.host.TransportChoice;
import io.rocecm.testkit.conform.Conformance;
import io.rocecm.testkit.conform.PeerReset;
import io.rocecm.testkit.conform.Result;
import io.rocecm.testkit.conform.RunAbortedException;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Suite;
import io.rocecm.testkit.conform.Verdict;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Usage;
import io.rocecm.tools.options.RouteOptions;
import io.rocecm.tools.options.SimOptions;
import io.rocecm.tools.output.JsonLine;
import io.rocecm.tools.output.OutputFiles;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm conform}. */
@Command(
        name = "conform",
        description = "Test another implementation's listener, or with --listen its client.",
        customSynopsis = {
            "rocecm conform [OPTIONS] ADDR:PORT [SCENARIO...]",
            "       rocecm conform --list | --print | --export DIR [SCENARIO...]"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ConformCommand implements Callable<Integer> {
    private static final long FRESH_SEEDS = 1_000_000_000;

    @ParentCommand
    private CommandContext rocecm;

    @Parameters(
            paramLabel = "SCENARIO",
            description = "A built-in name (* is a wildcard), a file, or a directory (default: the suite).")
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--listen", description = "Listen on ADDR:PORT, and test a client that is restarted in a loop.")
    private boolean listen;

    @Option(
            names = "--suite",
            paramLabel = "cm|data|all",
            description = "Which built-in or generated tests (default: cm).")
    private Suite suite = Suite.CM;

    @Mixin
    private GenerateOptions generate;

    @Option(names = "--slow", description = "Run the slow scenarios too.")
    private boolean slow;

    @Option(names = "--from", paramLabel = "ADDR", description = "Our address (default: by the route).")
    private @Nullable InetAddress from;

    @Option(names = "--data", paramLabel = "HEX", description = "Private data for our REQs or REPs.")
    private PrivateData data = PrivateData.EMPTY;

    @Option(names = "--peer-data", paramLabel = "HEX", description = "The private data that the peer should send.")
    private @Nullable PrivateData peerData;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "The least wait for an answer (default: by the peer's pace).")
    private @Nullable Duration timeout;

    @Option(
            names = "--client-wait",
            paramLabel = "DURATION",
            description = "With --listen, the wait for each new request (default: 30s).")
    private @Nullable Duration clientWait;

    @Option(names = "--reset", paramLabel = "COMMAND", description = "Reset the peer with this before each scenario.")
    private @Nullable String reset;

    @Option(
            names = "--queue-pairs",
            paramLabel = "N",
            description = "The peer has only this many: skip the scenarios that need more.")
    private @Nullable Integer queuePairs;

    @Option(names = "--via", paramLabel = "udp|raw:IFACE|sim:PATH", description = "How packets travel (default: udp).")
    private TransportChoice via = TransportChoice.UDP;

    @Mixin
    private SimOptions sim;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Record every frame.")
    private @Nullable Path pcap;

    @Option(names = "--junit", paramLabel = "FILE", description = "Write the results as JUnit XML too.")
    private @Nullable Path junit;

    @Option(names = "--json", description = "Print JSON Lines.")
    private boolean json;

    @Option(names = "--verbose", description = "Show the messages of every scenario, not only of those that fail.")
    private boolean verbose;

    @Option(names = "--list", description = "List scenarios. This also checks the syntax of files.")
    private boolean list;

    @Option(names = "--print", description = "Print the text of scenarios.")
    private boolean print;

    @Option(names = "--export", paramLabel = "DIR", description = "Write scenarios to files, to copy and change.")
    private @Nullable Path export;

    @ArgGroup(validate = false, heading = "%nThe peer's data path:%n")
    private DataOptions dataPath = new DataOptions();

    @ArgGroup(validate = false, heading = "%nAddresses by hand (default: from the host's tables):%n")
    private RouteOptions route = new RouteOptions();

    @Override
    public Integer call() throws IOException {
        ConformReport report = new ConformReport(rocecm.console, json, verbose);
        if (list || print || export != null) {
            show(ScenarioChoice.of(arguments, suite), report);
            return Exit.DONE;
        }
        check();
        ServiceAddress address = ServiceAddress.parse(arguments.get(0));
        ScenarioChoice choice = ScenarioChoice.of(arguments.subList(1, arguments.size()), suite);
        List<Scenario> scenarios = generate.count == null ? choice.toRun(peer(), slow) : List.of();
        long seed = generate.count == null
                ? 0
                : sim.takeSeed().orElseGet(() -> ThreadLocalRandom.current().nextLong(FRESH_SEEDS));
        generate.prepare();
        if (junit != null) {
            // Finds a bad path before the run, and leaves no older report to be taken for this one.
            Files.write(junit, new byte[0]);
        }
        ConformRun run;
        rocecm.console.stopWaiting();
        try (Recording recording = Recording.live(pcap, rocecm);
                Conformance tester = openOrReport(address, recording, scenarios, report)) {
            if (listen) {
                rocecm.console.warn("waiting for a client on " + address);
            }
            run = run(tester, scenarios, seed, report);
        }
        conclude(run, scenarios.isEmpty() ? 0 : choice.toRun(peer(), true).size() - scenarios.size(), report);
        return run.abort().isPresent() || run.count(Verdict.FAILED) > 0 ? Exit.FAILED : Exit.DONE;
    }

    private Scenario.Peer peer() {
        return listen ? Scenario.Peer.CLIENT : Scenario.Peer.LISTENER;
    }

    private void conclude(ConformRun run, int slowLeftOut, ConformReport report) throws IOException {
        if (junit != null) {
            JunitXml.write(junit, "conform." + JsonLine.word(peer()), run);
        }
        report.summary(run, slowLeftOut);
    }

    private void check() {
        boolean raw = via.isEthernet();
        Usage.refuseIf(arguments.isEmpty(), "give the ADDR:PORT to test, or --list (see 'rocecm conform --help')");
        Usage.refuseIf(
                !raw && via.kind() != TransportChoice.Kind.UDP,
                "conform runs --via udp, raw:IFACE or sim:PATH, not " + via);
        Usage.refuseIf(listen && from != null, "--from cannot go with --listen, where ADDR is our address");
        Usage.refuseIf(reset != null && reset.isBlank(), "--reset needs a command");
        Usage.refuseIf(!listen && clientWait != null, "--client-wait needs --listen");
        Usage.refuseIf(
                !raw && (route.vlan != null || route.vlanPriority != null),
                "--vlan and --vlan-priority need --via raw:IFACE or sim:PATH");
        dataPath.check(listen);
        generate.check(listen, arguments.size() > 1);
        if (dataPath.isGiven() && suite == Suite.CM && arguments.size() == 1) {
            rocecm.console.warn("this run tests only the CM; --suite data or all tests the data path");
        }
    }

    /** A script that reads the summary or the XML also learns why the run could not begin. */
    private Conformance openOrReport(
            ServiceAddress address, Recording recording, List<Scenario> scenarios, ConformReport report)
            throws IOException {
        try {
            return open(address, recording);
        } catch (IOException e) {
            conclude(
                    new ConformRun(List.of(), List.of(), scenarios, Optional.of(String.valueOf(e.getMessage()))),
                    0,
                    report);
            throw e;
        }
    }

    private Conformance open(ServiceAddress address, Recording recording) throws IOException {
        BenchSimulation bench =
                sim.start(via, route, listen ? address.host() : from, rocecm).orElse(null);
        Transport wire = bench == null ? via.open(route.settings()) : bench.open(via, route.settings());
        Conformance.Builder tester =
                Conformance.builder(recording.tap(wire, bench == null ? InstantSource.system() : bench.clock()));
        try {
            Optional.ofNullable(from).ifPresent(tester::from);
            Optional.ofNullable(peerData).ifPresent(tester::peerData);
            Optional.ofNullable(timeout).ifPresent(tester::patience);
            Optional.ofNullable(clientWait).ifPresent(tester::clientWait);
            Optional.ofNullable(queuePairs).ifPresent(tester::queuePairs);
            dataPath.applyTo(tester);
        } catch (IllegalArgumentException e) {
            wire.close();
            throw e;
        }
        PeerReset command = reset == null ? () -> {} : new ResetCommand(reset, rocecm.interrupt.watch());
        if (bench != null) {
            bench.random().ifPresent(tester::random);
            tester.reset(() -> {
                bench.reset();
                command.reset();
            });
        } else if (reset != null) {
            tester.reset(command);
        }
        tester.data(data).stopWhen(rocecm.interrupt.watch());
        return listen ? tester.testClient(address) : tester.testListener(address);
    }

    private ConformRun run(Conformance tester, List<Scenario> scenarios, long seed, ConformReport report)
            throws IOException {
        List<Result> results = new ArrayList<>();
        String abort = null;
        try {
            for (int i = 0; i < Objects.requireNonNullElse(generate.count, scenarios.size()); i++) {
                Result result =
                        generate.count == null ? tester.run(scenarios.get(i)) : tester.runGenerated(suite, seed + i);
                generate.keep(result);
                results.add(result);
                report.result(result, tester.findings());
            }
        } catch (RunAbortedException e) {
            abort = String.valueOf(e.getMessage());
            rocecm.console.warn(abort);
        }
        if (tester.unconfirmedCloses() > 0) {
            rocecm.console.warn("the peer did not confirm the end of " + tester.unconfirmedCloses()
                    + " of the connections, and may still hold them");
        }
        return new ConformRun(
                results,
                tester.findings(),
                scenarios.stream().skip(results.size()).toList(),
                Optional.ofNullable(abort));
    }

    private void show(ScenarioChoice choice, ConformReport report) throws IOException {
        List<Scenario> scenarios = choice.all().stream()
                .filter(scenario -> !listen || scenario.peer() == Scenario.Peer.CLIENT)
                .toList();
        if (export != null) {
            export(scenarios, export);
        }
        for (Scenario scenario : scenarios) {
            if (list) {
                report.describe(scenario);
            }
            if (print) {
                report.print(scenario, scenarios.size() > 1);
            }
        }
    }

    /** Writes nothing if that would replace a file that someone has changed. */
    private void export(List<Scenario> scenarios, Path directory) throws IOException {
        Usage.refuseIf(Files.isRegularFile(directory), directory + " is a file, and --export needs a directory");
        Function<Scenario, Path> place = scenario -> directory.resolve(scenario.name() + Scenario.EXTENSION);
        for (Scenario scenario : scenarios) {
            Path file = place.apply(scenario);
            Usage.refuseIf(
                    GenerateOptions.differs(file, scenario), file + " exists and differs; export to another directory");
        }
        Files.createDirectories(directory);
        for (Scenario scenario : scenarios) {
            OutputFiles.write(place.apply(scenario), scenario.text());
        }
        rocecm.console.warn("scenarios written to " + directory + ": " + scenarios.size());
    }
}
