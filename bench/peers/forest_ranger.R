# The process that forest.py starts to time ranger, which grows one kind of forest for labels and another for
# probabilities.
library(ranger)

arguments <- commandArgs(trailingOnly = TRUE)
probability <- arguments[1] == "ranger-probability"
folder <- arguments[2]
trees <- as.integer(arguments[3])
threads <- as.integer(arguments[4])
repeats <- as.integer(arguments[5])

# The NPY files are of version 1, with float32 rows.
read_part <- function(part) {
  y <- scan(file.path(folder, paste0(part, "_y.txt")), integer(), quiet = TRUE)
  path <- file.path(folder, paste0(part, "_x.npy"))
  input <- file(path, "rb")
  on.exit(close(input))
  seek(input, 8)
  start <- 10 + readBin(input, "integer", size = 2)
  seek(input, start)
  x <- matrix(readBin(input, "double", (file.size(path) - start) / 4, size = 4), length(y), byrow = TRUE)
  colnames(x) <- paste0("x", seq_len(ncol(x)))
  invisible(gc())
  list(x = x, y = y)
}
train <- read_part("train")
test <- read_part("test")
loaded <- gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))

train_seconds <- system.time(
  forest <- ranger(x = train$x, y = factor(train$y), num.trees = trees, min.node.size = 1,
                   probability = probability, oob.error = FALSE, num.threads = threads, seed = 1, verbose = FALSE)
)[["elapsed"]]
predict_seconds <- Inf
for (run in seq_len(repeats)) {
  seconds <- system.time(predicted <- predict(forest, test$x, num.threads = threads, verbose = FALSE)$predictions)
  predict_seconds <- min(predict_seconds, seconds[["elapsed"]])
}
labels <- if (probability) colnames(predicted)[max.col(predicted, "first")] else as.character(predicted)

cat(sprintf('{"train": %f, "%s": %f, "accuracy": %f, "loaded": %s}\n', train_seconds,
            if (probability) "probabilities" else "labels", predict_seconds,
            mean(labels == as.character(test$y)), loaded))
