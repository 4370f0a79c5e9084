package io.rocecm.ernic.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExtentTest {
    @TempDir
    Path directory;

    @Test
    void uioIsMappedFromItsStartAndCutToItsFirstMap() throws IOException {
        Path map = Files.createDirectories(directory.resolve("zero/maps/map0"));
        Files.writeString(map.resolve("size"), "0x0000000000031000\n");
        Files.writeString(map.resolve("offset"), "0x800\n");
        assertThat(MappedWindow.Extent.of(Path.of("/dev/zero"), 0x1000, 0x4_0000, directory))
                .isEqualTo(new MappedWindow.Extent(0x1800, 0x2_F800, true));
    }
}
