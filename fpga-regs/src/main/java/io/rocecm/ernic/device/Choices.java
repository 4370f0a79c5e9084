package io.rocecm.ernic.device;

import io.rocecm.ernic.ErnicOptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The values of an {@link ErnicOptions}, which explains them. Null is what the application has left open. */
public record Choices(
        @Nullable Integer qpn,
        Layout rings,
        @Nullable Integer protectionDomain,
        @Nullable Boolean hardwareHandshake,
        int rnrTimer,
        ErnicOptions.@Nullable Step beforeEnable,
        ErnicOptions.@Nullable Step beforeTeardown,
        Duration stepTimeout) {

    /** Whether the application, or its gateware, works the rings itself. */
    public boolean keepsRings() {
        return Boolean.TRUE.equals(hardwareHandshake) || rings.isPlacedByHand();
    }
}
