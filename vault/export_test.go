package vault

func init() { backupWorkFactor = 4 }
