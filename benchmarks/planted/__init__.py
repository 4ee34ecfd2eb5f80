"""Small games of several kinds. Each is sound, until its option `fault` plants one thing that is wrong."""
