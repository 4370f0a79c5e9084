package io.rocecm.host;

import java.util.concurrent.CompletableFuture;

/** Hears nothing, and waits for ever. */
public final class DeafOperator implements Operator {
    @Override
    public void warn(String text) {}

    @Override
    public void writeFailed(String text) {}

    @Override
    public CompletableFuture<?> patience() {
        return new CompletableFuture<>();
    }
}
