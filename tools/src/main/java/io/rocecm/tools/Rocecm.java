package io.rocecm.tools;

import io.rocecm.tools.capture.AnalyzeCommand;
import io.rocecm.tools.capture.DecodeCommand;
import io.rocecm.tools.capture.DiffCommand;
import io.rocecm.tools.capture.ReplayCommand;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.cli.Faults;
import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.daemon.DisconnectCommand;
import io.rocecm.tools.daemon.ServeCommand;
import io.rocecm.tools.daemon.StatusCommand;
import io.rocecm.tools.demo.DemoCommand;
import io.rocecm.tools.live.BenchCommand;
import io.rocecm.tools.live.ConnectCommand;
import io.rocecm.tools.live.DoctorCommand;
import io.rocecm.tools.live.ListenCommand;
import io.rocecm.tools.live.RpingCommand;
import io.rocecm.tools.options.Values;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.regs.RegsCommand;
import io.rocecm.tools.testkit.ConformCommand;
import io.rocecm.tools.testkit.VectorsCommand;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The top-level command. A subcommand returns its exit status. For bad usage or unusable input it throws
 * {@link IllegalArgumentException} or {@link IOException}, whose message becomes one line and status 2.
 */
@Command(
        name = "rocecm",
        description = "An RDMA connection manager that works at the packet level.",
        versionProvider = Rocecm.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100)
final class Rocecm extends CommandContext {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            ListenCommand.class,
            ConnectCommand.class,
            ServeCommand.class,
            StatusCommand.class,
            DisconnectCommand.class,
            DecodeCommand.class,
            AnalyzeCommand.class,
            DiffCommand.class,
            RegsCommand.class,
            DoctorCommand.class,
            RpingCommand.class,
            ReplayCommand.class,
            BenchCommand.class,
            ConformCommand.class,
            VectorsCommand.class);

    @Option(names = "--debug", scope = ScopeType.INHERIT, description = "Show stack traces.")
    private boolean debug;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, scope = ScopeType.INHERIT, description = "Show the version.")
    boolean version;

    private Rocecm(Console console, Interrupt interrupt) {
        super(console, interrupt);
    }

    static int run(Console console, Interrupt interrupt, String... args) {
        Rocecm rocecm = new Rocecm(console, interrupt);
        int status;
        try {
            status = rocecm.execute(args);
        } catch (RuntimeException | Error fault) {
            status = rocecm.failed(fault);
        }
        return rocecm.exit(console.finish(interrupt::patience, status == Exit.UNUSABLE) ? status : Exit.UNUSABLE);
    }

    private int execute(String... args) {
        CommandLine parser = withCommands(new CommandLine(this), args)
                .setOut(console.out())
                .setErr(console.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(this::badUsage)
                .setExecutionExceptionHandler((fault, command, parsed) -> failed(fault));
        Values.register(parser);
        if (args.length == 0) {
            parser.usage(console.err());
            return Exit.UNUSABLE;
        }
        return parser.execute(args);
    }

    /** Every command and option, for the manuals. */
    static CommandLine model() {
        Console silent = new Console(OutputStream.nullOutputStream(), OutputStream.nullOutputStream());
        return withCommands(new CommandLine(new Rocecm(silent, new Interrupt())));
    }

    /** Only the command that is named, if one is: reading all their options takes longer than most take to run. */
    private static CommandLine withCommands(CommandLine parser, String... args) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        (named.isEmpty() ? COMMANDS : named).forEach(parser::addSubcommand);
        return parser;
    }

    private int badUsage(ParameterException fault, String[] args) {
        List<String> suggestions =
                fault instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        String hint = suggestions.isEmpty()
                ? "see '" + fault.getCommandLine().getCommandSpec().qualifiedName() + " --help'"
                : "did you mean '" + suggestions.get(0) + "'?";
        console.warn(
                fault.getCause() instanceof Values.BadValue bad
                        ? name(fault) + bad.getMessage()
                        : fault.getMessage() + " (" + hint + ")");
        return Exit.UNUSABLE;
    }

    private static String name(ParameterException fault) {
        return fault.getArgSpec() instanceof CommandLine.Model.OptionSpec option ? option.longestName() + ": " : "";
    }

    private int failed(Throwable fault) {
        Throwable cause = fault instanceof UncheckedIOException wrapper ? wrapper.getCause() : fault;
        if (cause instanceof FileSystemException file) {
            console.warn(file.getFile() + ": " + explain(file));
        } else if (cause instanceof IOException || cause instanceof IllegalArgumentException) {
            console.warn(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
        } else {
            console.warn(Faults.describe(fault, debug));
        }
        if (debug) {
            fault.printStackTrace(console.err());
        }
        return Exit.UNUSABLE;
    }

    private static String explain(FileSystemException fault) {
        if (fault instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        return fault instanceof AccessDeniedException
                ? "permission denied"
                : Objects.requireNonNullElse(fault.getReason(), "cannot be used");
    }

    /** The version comes from the jar's manifest. */
    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Rocecm.class.getPackage().getImplementationVersion();
            return new String[] {"rocecm " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
