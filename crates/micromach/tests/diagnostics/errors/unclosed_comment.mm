let a = b
/* pool b // expect E003: comment is never closed
