package io.rocecm.tools.options;

import io.rocecm.api.internal.UserText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Puts the options of {@code --config FILE} on the command line, where they get the same checks. picocli's own files
 * would not do: one that is missing passes for a word, and the command line could not overrule it.
 */
public final class OptionFile implements IParameterPreprocessor {
    public static final String OPTION = "--config";

    private static final int LARGEST_BYTES = 1 << 20;
    /** A name, and a value that may be quoted, before a comment. */
    private static final Pattern SETTING = Pattern.compile(
            "(?:--)?([\\w-]+)(?:(?:\\h*=\\h*|\\h+)(?:\"([^\"]*)\"|'([^']*)'|([^#\"'=\\h].*?)))?(?:\\h+#.*)?");

    @Override
    @SuppressWarnings("JdkObsolete") // picocli's choice.
    public boolean preprocess(
            Stack<String> args, CommandSpec command, @Nullable ArgSpec none, Map<String, Object> info) {
        List<String> words = new ArrayList<>();
        for (int i = args.size() - 1; i >= 0; i--) {
            words.addAll(List.of(args.get(i).split("=", 2)));
        }
        int at = words.indexOf(OPTION);
        if (at < 0 || at + 1 == words.size()) {
            return false;
        }
        Set<String> given = words.stream().filter(word -> word.startsWith("--")).collect(Collectors.toSet());
        try {
            List<String> settings = read(words.get(at + 1), command);
            for (int i = settings.size() - 1; i >= 0; i--) {
                if (!given.contains(settings.get(i).split("=", 2)[0])) {
                    args.push(settings.get(i));
                }
            }
            return false;
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), e.getMessage(), new Values.BadValue(e));
        }
    }

    private static List<String> read(String file, CommandSpec command) {
        List<String> lines = text(file).lines().map(Values::trimmed).toList();
        List<String> settings = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            try {
                if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
                    add(lines.get(i), command, settings);
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(file + ", line " + (i + 1) + ": " + e.getMessage(), e);
            }
        }
        return settings;
    }

    private static String text(String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(LARGEST_BYTES + 1);
            StringWriter decoded = new StringWriter();
            UserText.of(new ByteArrayInputStream(bytes)).reader().transferTo(decoded);
            String text = decoded.toString();
            if (bytes.length > LARGEST_BYTES || text.contains("\0")) {
                throw new IllegalArgumentException(file + " is not UTF-8 text of at most 1 MiB");
            }
            return text;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    file + (Files.exists(Path.of(file)) ? ": cannot be read" : ": no such file or directory"), e);
        }
    }

    private static void add(String line, CommandSpec command, List<String> settings) {
        Matcher parts = SETTING.matcher(line);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + line + "' is not NAME or NAME = VALUE");
        }
        String name = "--" + parts.group(1).toLowerCase(Locale.ROOT);
        OptionSpec option = command.findOption(name);
        if (option == null || name.equals(OPTION)) {
            throw new IllegalArgumentException("'" + parts.group(1) + "' is not an option that this file can have");
        }
        String value =
                parts.group(2) != null ? parts.group(2) : parts.group(3) != null ? parts.group(3) : parts.group(4);
        if (value != null && value.contains("\uFFFD")) {
            throw new IllegalArgumentException("the value of " + parts.group(1) + " is not UTF-8");
        }
        if (option.arity().max() > 0) {
            if (value == null) {
                throw new IllegalArgumentException(parts.group(1) + " needs a value");
            }
            settings.add(name + "=" + value);
        } else if (value == null || value.equalsIgnoreCase("true")) {
            settings.add(name);
        } else if (!value.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException(parts.group(1) + " is true or false, not '" + value + "'");
        }
    }
}
