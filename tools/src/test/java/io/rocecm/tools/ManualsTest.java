package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Model.OptionSpec;

class ManualsTest {
    @Test
    void everyCommandAndOptionIsInItsPageAndInTheCompletion(@TempDir Path share) throws IOException {
        Manuals.main(new String[] {share.toString()});

        String completion = Files.readString(share.resolve("bash-completion/completions/rocecm"));
        String index = Files.readString(share.resolve("man/man1/rocecm.1"));
        assertThat(Rocecm.model().getSubcommands())
                .containsKeys("demo", "analyze")
                .allSatisfy((name, command) -> {
                    String page = contentOf(
                            share.resolve("man/man1/rocecm-" + name + ".1").toFile());
                    assertThat(index).contains("rocecm\\-" + name + "(1)");
                    assertThat(page).doesNotContain("%n", "%%", "${");
                    for (OptionSpec option : command.getCommandSpec().options()) {
                        if (!option.hidden()) {
                            assertThat(page).contains(option.longestName().replace("-", "\\-"));
                            assertThat(completion).contains(option.longestName());
                        }
                    }
                });
    }
}
