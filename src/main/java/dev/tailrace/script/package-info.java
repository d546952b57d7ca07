/** From the text that users paste to statements that Flink's parser takes, each still knowing where it came from. */
@NullMarked
package dev.tailrace.script;

import org.jspecify.annotations.NullMarked;
