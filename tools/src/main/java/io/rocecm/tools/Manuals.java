package io.rocecm.tools;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the man pages and the shell completion from the commands' own help. The build runs it, with a folder. */
final class Manuals {
    private final List<String> lines = new ArrayList<>();

    private Manuals() {}

    public static void main(String[] args) throws IOException {
        CommandLine rocecm = Rocecm.model();
        Path completions = Files.createDirectories(Path.of(args[0], "bash-completion", "completions"));
        Files.writeString(completions.resolve("rocecm"), AutoComplete.bash("rocecm", rocecm));

        Path pages = Files.createDirectories(Path.of(args[0], "man", "man1"));
        List<CommandLine> commands = new ArrayList<>(rocecm.getSubcommands().values());
        commands.add(rocecm);
        for (CommandLine command : commands) {
            CommandSpec spec = command.getCommandSpec();
            Files.write(pages.resolve(spec.qualifiedName("-") + ".1"), new Manuals().page(spec));
        }
    }

    private List<String> page(CommandSpec command) {
        String name = command.qualifiedName("-");
        lines.add(".TH " + name.toUpperCase(Locale.ROOT) + " 1 \"\" rocecm");
        section("NAME", name + " - " + summary(command));
        section("SYNOPSIS", new Help(command, Help.defaultColorScheme(Help.Ansi.OFF)).synopsis(0));
        if (command.usageMessage().description().length > 1) {
            section("DESCRIPTION", command.usageMessage().description());
        }
        if (!command.subcommands().isEmpty()) {
            lines.add(".SH COMMANDS");
            command.subcommands().values().stream()
                    .map(CommandLine::getCommandSpec)
                    .forEach(sub -> item(sub.qualifiedName("-") + "(1)", summary(sub)));
        }
        lines.add(".SH OPTIONS");
        List<ArgSpec> arguments = new ArrayList<>(command.positionalParameters());
        arguments.addAll(command.options());
        arguments.stream()
                .filter(argument -> !argument.hidden())
                .forEach(argument -> item(label(argument), argument.description()));
        section(
                "EXIT STATUS",
                "0 done; 1 the connection or the check failed; 2 bad usage, unusable input or a failed write.");
        if (command.usageMessage().footer().length > 0) {
            section("NOTES", command.usageMessage().footer());
        }
        section("SEE ALSO", command.parent() == null ? "The docs folder beside bin." : "rocecm(1)");
        return lines;
    }

    private static String summary(CommandSpec command) {
        return command.usageMessage().description()[0];
    }

    private static String label(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return String.join(", ", option.names()) + (option.arity().max() > 0 ? " " + option.paramLabel() : "");
        }
        return argument.paramLabel();
    }

    private void section(String title, String... text) {
        lines.add(".SH " + title);
        lines.add(escaped(text));
    }

    private void item(String term, String... text) {
        lines.addAll(List.of(".TP", "\\fB" + escaped(term) + "\\fR", escaped(text)));
    }

    /** Help texts are format strings. In roff, a line that starts with a dot or a quote would be a request. */
    private static String escaped(String... text) {
        String plain = String.join(" ", text).replace("%n", " ").replace("%%", "%");
        return "\\&"
                + plain.strip().replaceAll("\\s+", " ").replace("\\", "\\e").replace("-", "\\-");
    }
}
