package io.rowcast.testkit.conformance;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs a case with the application's trigger named and made before Rowcast's, and then after them. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "trigger {0}, older than capture: {1}")
@CsvSource({"a_first, true", "z_last, false"})
@interface TriggerOrders {}
